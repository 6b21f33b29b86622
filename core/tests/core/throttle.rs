use ridgeprint_core::throttle::{Failures, identify, verify};
use ridgeprint_core::{Comparison, Error, Hit, Result, Threshold};

const DAY: f64 = 86_400_000.0;

fn wait<T>(outcome: Result<T>) -> u32 {
    match outcome {
        Err(Error::Throttled { retry_after_ms }) => retry_after_ms,
        other => other.map(|_| 0).unwrap(),
    }
}

/// Identifies among `people`, who have these `scores`. Gives the verdict of each hit that is shown.
fn touch(device: &mut Failures, people: &mut [Failures], scores: &[f32], now: f64) -> Result<Vec<bool>> {
    let hit = |&score| Hit {
        id: "id".into(),
        comparison: Comparison { is_match: score >= 40.0, score, cosine: 0.0 },
    };
    let hits = identify(device, people, scores.iter().map(hit).collect(), Threshold::default(), now)?;
    Ok(hits.iter().map(|hit| hit.comparison.is_match).collect())
}

/// The waits that `attempt` meets when it is made again as soon as it may be.
fn waits<T>(count: usize, mut attempt: impl FnMut(f64) -> Result<T>) -> Vec<u32> {
    let mut now = DAY;
    let next = |_| {
        let waited = wait(attempt(now));
        now += f64::from(waited);
        assert!(waited == 0 || attempt(now).is_ok());
        waited / 1000
    };
    (0..count).map(next).collect()
}

#[test]
fn a_person_waits_ever_longer_until_a_match_or_a_day_clears_them() {
    let mut ann = Failures::default();
    assert_eq!(
        waits(15, |now| verify(&mut ann, false, now))[4..],
        [0, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900]
    );
    let last = ann.last_at;
    assert_eq!(wait(verify(&mut ann, true, last + 1.0)), 899_999);
    let mut forgotten = ann;
    verify(&mut forgotten, false, last + DAY).unwrap();
    verify(&mut ann, true, last + 900_000.0).unwrap();
    assert_eq!((ann.is_clear(), forgotten.count), (true, 1));
}

#[test]
fn a_stranger_slows_the_device_briefly_and_never_the_person_whom_they_resemble() {
    let (mut device, mut ann) = (Failures::default(), [Failures::default()]);
    assert_eq!(waits(11, |now| touch(&mut device, &mut ann, &[9.0], now))[4..], [0, 1, 2, 4, 8, 8, 8]);
    let now = device.last_at;
    assert_eq!(verify(&mut ann[0].clone(), true, now), Ok(()));
    assert_eq!(touch(&mut device, &mut ann, &[90.0], now + 8000.0), Ok(vec![true]));
    assert!(device.is_clear() && ann[0].is_clear());
}

#[test]
fn identify_hides_a_person_who_must_wait() {
    let (mut device, mut locked) = (Failures::default(), Failures::default());
    (0..5).for_each(|_| verify(&mut locked, false, DAY).unwrap());
    assert_eq!(wait(touch(&mut device, &mut [locked], &[90.0], DAY)), 5000);
    assert_eq!(touch(&mut device, &mut [Failures::default(), locked], &[90.0, 80.0], DAY), Ok(vec![true]));
}

#[test]
fn a_day_of_identifying_gives_an_impostor_no_more_chances_than_a_day_of_verifying() {
    let (mut ann, mut chances) = ([Failures::default()], 0.0);
    for attempt in 0..10_000 {
        // The impostor's own finger clears the device between attempts.
        let attempt_with = |people: &mut [Failures], score| {
            touch(&mut Failures::default(), people, &[score], DAY + f64::from(attempt)).unwrap()[0]
        };
        let enough = (40..100u8).map(f32::from).find(|&score| attempt_with(&mut ann.clone(), score)).unwrap();
        chances += 10f32.powf((41.0 - enough) / 10.0);
        attempt_with(&mut ann, 0.0);
    }
    assert!((20.0..96.0).contains(&chances), "{chances}");
}
