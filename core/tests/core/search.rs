use ridgeprint_core::vault::{Decrypted, VaultIndex};
use ridgeprint_core::{Damage, Enrolment, Finger, Store, Template, Threshold, WritableStore, search};

use crate::{COMPARER, holding, other, others, print, resealed};

fn only(person: &Enrolment) -> &Template {
    &person.fingers()[0].impressions()[0]
}

#[test]
fn a_gallery_and_a_vault_with_the_same_entries_find_the_same() {
    let entries =
        [others(0..3000), vec![("twin".into(), print("2_1").into()), ("Zoë".into(), print("1_1").into())]]
            .concat();
    let (probe, threshold) = (print("1_2"), Threshold::default());
    let found = search(&holding(&entries), &COMPARER, &probe, 3, threshold).unwrap();
    assert_eq!(
        found.hits.iter().map(|hit| hit.comparison.is_match).collect::<Vec<_>>(),
        [true, false, false]
    );
    assert_eq!(found.hits[0].id, "Zoë");
    assert_eq!(found.hits[0].comparison, COMPARER.compare(&probe, &print("1_1"), threshold).unwrap());

    let mut index = VaultIndex::default();
    (0..)
        .zip(&entries)
        .for_each(|(serial, (_, person))| index.insert(serial, &[*only(person).quantised_embedding()]));
    let mut vault = Decrypted::default();
    for (id, person) in index.to_decrypt(&probe, 3, false).into_iter().map(|serial| &entries[serial as usize])
    {
        vault.push(id.clone(), [only(person).to_bytes()]);
    }
    let hits = vault.rank(&COMPARER, &probe, entries.len(), 3, threshold).unwrap();
    assert_eq!(hits.into_iter().map(|found| found.hit).collect::<Vec<_>>(), found.hits);

    vault.push("torn".into(), [&probe.to_bytes()[1..]]);
    assert_eq!(vault.rank(&COMPARER, &probe, entries.len(), 3, threshold).unwrap().len(), 3);
    assert_eq!(vault.damage, [Damage::Entry(Some("torn".into()))]);
}

#[test]
fn a_match_needs_ten_more_points_for_ten_times_the_entries() {
    let (finger, probe) = (print("1_1"), print("1_2"));
    let score = COMPARER.compare(&probe, &finger, Threshold::default()).unwrap().score;
    let (threshold, gallery) =
        (Threshold::new(score - 15.0).unwrap(), holding(&[("finger".into(), finger.into())]));
    for (more, expected) in [(0..9, true), (9..99, false)] {
        gallery.add(&others(more)).unwrap();
        let found = search(&gallery, &COMPARER, &probe, 1, threshold).unwrap();
        assert_eq!(found.hits[0].comparison.is_match, expected);
    }
}

#[test]
fn the_prefilter_keeps_the_exact_nearest_and_never_a_removed_entry() {
    let (mut index, probe) = (VaultIndex::default(), other(u64::MAX / 3));
    let all: Vec<Template> = (0..20_000).map(other).collect();
    (0..).zip(&all).for_each(|(serial, template)| index.insert(serial, &[*template.quantised_embedding()]));
    let mut exact: Vec<u32> = (0..all.len() as u32).collect();
    exact.sort_by_cached_key(|&serial| (-1e7 * probe.cosine(&all[serial as usize])) as i64);
    assert_eq!(index.to_decrypt(&probe, 1, false)[..3], exact[..3]);
    index.remove(exact[0]);
    assert_eq!(index.to_decrypt(&probe, 1, false)[..2], exact[1..3]);
}

#[test]
fn entries_of_many_impressions_get_as_long_a_shortlist_as_single_prints() {
    let (mut index, entries) = (VaultIndex::default(), others(0..300));
    (0..)
        .zip(&entries)
        .for_each(|(serial, (_, person))| index.insert(serial, &[*only(person).quantised_embedding(); 4]));
    let serials: Vec<String> = index.to_decrypt(&other(7), 5, false).iter().map(u32::to_string).collect();
    let ids: Vec<String> =
        holding(&entries).shortlist(&other(7), 50).unwrap().entries.into_iter().map(|(id, _)| id).collect();
    assert_eq!(serials, ids);
}

#[test]
fn a_vault_scores_a_person_as_a_gallery_does_and_counts_another_models_touches_as_chances() {
    let (probe, threshold) = (print("1_2"), Threshold::default());
    let score = |fingers: &[Vec<Template>]| {
        let mut vault = Decrypted::default();
        let bytes = |finger: &Vec<Template>| finger.iter().flat_map(Template::to_bytes).collect::<Vec<_>>();
        vault.push("ann".into(), fingers.iter().map(bytes));
        let found = vault.rank(&COMPARER, &probe, 1, 1, threshold).unwrap().remove(0);
        (found.finger, found.hit.comparison)
    };
    let mut fingers = [vec![print("3_1")], vec![print("1_1"), print("1_2-rotated")]];
    let named = |name, at: usize| Finger::stored(fingers[at].clone()).unwrap().named(name).unwrap();
    let person = Enrolment::of(vec![named("left", 0), named("right", 1)]).unwrap();
    let verdict = person.verify(&COMPARER, &probe, threshold).unwrap();
    assert_eq!(score(&fingers), (1, verdict));

    let mut outdated = print("1_1").to_bytes();
    outdated[8] ^= 1;
    fingers[1].extend(vec![Template::from_bytes(&resealed(outdated)).unwrap(); 2]);
    assert!((verdict.score - score(&fingers).1.score - 10.0 * 2f32.log10()).abs() < 1e-3);
}

#[test]
fn a_mate_whose_embedding_is_far_from_the_probes_is_still_found() {
    let (mate, probe) = (print("1_1"), print("1_2"));
    let opposite = probe.embedding().map(|value| -value);
    let astray = Template::new(mate.model(), &opposite, [mate.views().next().unwrap(), &[]]).unwrap();
    let gallery = holding(&[others(0..150), vec![("mate".into(), astray.into())]].concat());
    assert!(gallery.shortlist(&probe, 50).unwrap().entries.iter().all(|(id, _)| id != "mate"));
    let best = search(&gallery, &COMPARER, &probe, 1, Threshold::default()).unwrap().hits.remove(0);
    assert_eq!((best.id.as_str(), best.comparison.is_match), ("mate", true));
}
