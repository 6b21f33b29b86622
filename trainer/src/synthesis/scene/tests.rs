//! The shipped weights on generated photos, of which the finder has seen only thumbnails of others.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, RgbImage};
use ridgeprint::geometry::Point;
use ridgeprint::{Engine, Error, Image, ImageSource, Model, PhotoAdvice, Template, Threshold};

use super::{Gesture, Lens, Photo, Scene, Shot, Subject};
use crate::random::Random;
use crate::synthesis::{Population, Sensor};

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(&Model::shipped()).unwrap());
static SUBJECTS: LazyLock<[Subject; 2]> =
    LazyLock::new(|| [0, 4].map(|first| Subject::new(&population(), first)));

fn population() -> Population<'static> {
    Population { sensor: Some(Sensor::Optical), ..Population::new(77) }
}

fn print(finger: u64) -> Image {
    population().finger(finger).impressions(1).next().unwrap().image
}

/// A photo of the first subject, unless `change` spoils it.
fn photo(gesture: Gesture, seed: u64, change: impl FnOnce(&mut Shot)) -> Photo {
    let random = &mut Random::keyed(&[seed]);
    let mut shot = Shot { size: [1100, 1100], pixels_per_millimetre: 11.0, ..Shot::draw(gesture, random) };
    change(&mut shot);
    SUBJECTS[0].photograph(&shot, random)
}

fn image(photo: &Photo) -> Image {
    Image::decode(&photo.jpeg).unwrap()
}

fn matches(a: &Template, b: &Template) -> bool {
    ENGINE.compare(a, b, Threshold::default()).unwrap().is_match
}

#[test]
fn a_hand_at_any_angle_matches_itself_and_its_prints_and_no_other() {
    let prints: Vec<_> = (0..8).map(|finger| ENGINE.extract(&print(finger)).unwrap()).collect();
    let mut hands: Vec<Template> = Vec::new();
    for turn in 0..4 {
        let photo = photo(Gesture::Hand, turn, |shot| shot.radians = 0.4 + turn as f32 * TAU / 4.0);
        let analysis = pollster::block_on(ENGINE.analyse(&image(&photo))).unwrap();
        assert_eq!((analysis.template.finger_count(), analysis.advice()), (4, None));
        for truth in &photo.fingertips {
            let agrees = |found: &ridgeprint::Fingertip| {
                truth.radii(found.centre).length() < 0.4 && truth.direction.dot(found.direction) > 0.97
            };
            assert!(
                analysis.fingertips.iter().any(agrees),
                "{truth:?} is not among {:?}",
                analysis.fingertips
            );
        }
        let matched: Vec<_> = (0..8).filter(|&finger| matches(&analysis.template, &prints[finger])).collect();
        assert!(matched.len() >= 3 && matched.iter().all(|&finger| finger < 4), "{matched:?}");
        assert!(hands.iter().all(|earlier| matches(earlier, &analysis.template)));
        hands.push(analysis.template);
    }
    let random = &mut Random::keyed(&[9]);
    let impostor =
        ENGINE.extract(&image(&SUBJECTS[1].photograph(&Shot::draw(Gesture::Hand, random), random))).unwrap();
    assert!(hands.iter().all(|hand| !matches(hand, &impostor)));
}

#[test]
fn a_fingertip_matches_its_print_whether_it_is_cropped_or_small_in_the_frame() {
    let [own, other] = [0, 1].map(|finger| ENGINE.extract(&print(finger)).unwrap());
    for (size, scale) in [([520, 760], 28.0), ([900, 1200], 12.0)] {
        let photo = photo(Gesture::Fingertip, 1, |shot| {
            *shot = Shot { size, pixels_per_millimetre: scale, radians: 3.0, ..*shot }
        });
        let template = ENGINE.extract(&image(&photo)).unwrap();
        assert_eq!(
            (template.finger_count(), matches(&template, &own), matches(&template, &other)),
            (1, true, false)
        );
        assert_eq!(ENGINE.assess(&image(&photo)).unwrap().advice, None);
    }
}

#[test]
fn a_photo_that_cannot_be_used_gets_the_same_advice_from_assess_and_extract() {
    let spoiled = |change: fn(&mut Lens)| photo(Gesture::Hand, 2, |shot| change(&mut shot.lens));
    let random = &mut Random::keyed(&[3]);
    let shot = Shot {
        size: [1900, 1000],
        pixels_per_millimetre: 8.0,
        radians: 0.0,
        ..Shot::draw(Gesture::Hand, random)
    };
    let side_by_side = [(&SUBJECTS[0], Point::new(-60.0, 0.0)), (&SUBJECTS[1], Point::new(60.0, 0.0))];
    for (photo, advice) in [
        (
            photo(Gesture::Hand, 2, |shot| (shot.size, shot.pixels_per_millimetre) = ([640, 480], 3.5)),
            PhotoAdvice::Closer,
        ),
        (spoiled(|lens| lens.blur = 5.0), PhotoAdvice::HoldStill),
        (spoiled(|lens| (lens.exposure, lens.noise) = (0.012, 0.025)), PhotoAdvice::MoreLight),
        (spoiled(|lens| lens.exposure = 5.0), PhotoAdvice::LessGlare),
        (photo(Gesture::Back, 2, |_| {}), PhotoAdvice::ShowFingertips),
        (Subject::photograph_together(&side_by_side, &shot, random), PhotoAdvice::OneHand),
    ] {
        assert_eq!(ENGINE.extract(&image(&photo)).err(), Some(Error::UnusablePhoto(advice)));
        assert_eq!(ENGINE.assess(&image(&photo)).unwrap().advice, Some(advice));
    }
}

#[test]
fn a_photo_of_a_room_is_refused() {
    for seed in 0..12 {
        let random = &mut Random::keyed(&[seed]);
        let bytes =
            Scene { size: [400, 300], pixel: 0.1, hands: Vec::new() }.render(&Lens::steady(random), random);
        let rgba = bytes.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect();
        let refusal =
            ENGINE.extract(&Image::from_rgba(400, 300, rgba, Default::default()).unwrap()).unwrap_err();
        assert!(matches!(refusal, Error::UnusablePhoto(_)), "{refusal}");
    }
}

#[test]
fn a_readers_print_in_any_colours_is_still_read_as_one() {
    let (grey, own) = (print(0), ENGINE.extract(&print(0)).unwrap());
    let palettes: [fn(f32) -> [f32; 3]; 4] = [
        |level| [0.45 + 0.5 * level, 0.2 + 0.55 * level, 0.15 + 0.5 * level],
        |level| [level, level, 0.6 + 0.4 * level],
        |level| [0.0, 1.0 - level, 0.1],
        |level| [(2.0 * level).min(1.0), level * level, (2.0 * level - 1.0).abs()],
    ];
    for palette in palettes {
        let shade = |x: u32, y: u32| {
            palette(f32::from(grey.pixels()[y as usize * grey.width() + x as usize]) / 255.0)
        };
        let picture = RgbImage::from_fn(grey.width() as u32, grey.height() as u32, |x, y| {
            shade(x, y).map(|level| (255.0 * level) as u8).into()
        });
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, 80)
            .encode(&picture, picture.width(), picture.height(), ExtendedColorType::Rgb8)
            .unwrap();
        let analysis = pollster::block_on(ENGINE.analyse(&Image::decode(&jpeg).unwrap())).unwrap();
        assert!(analysis.fingertips.is_empty() && matches(&analysis.template, &own));
    }
}

#[test]
fn a_slap_is_refused_unless_it_is_given_as_one_and_then_holds_its_fingers_in_order() {
    let slap = |fingers: &[u64]| {
        let prints: Vec<Image> = fingers.iter().map(|&finger| print(finger)).collect();
        let (width, height) = (prints[0].width(), prints[0].height());
        let rows = (0..height)
            .flat_map(|y| prints.iter().flat_map(move |print| &print.pixels()[y * width..][..width]));
        Image::from_pixels(width * prints.len(), height, rows.copied().collect(), Default::default()).unwrap()
    };
    let given = |fingers: &[u64]| ENGINE.extract(&slap(fingers).with_source(ImageSource::Slap));
    assert_eq!(ENGINE.extract(&slap(&[0, 1, 2, 3])).err(), Some(Error::SeveralFingers));
    assert_eq!(given(&[0, 1, 2, 3, 4]).err(), Some(Error::TooManyFingers));

    let (forwards, backwards) = (given(&[0, 1, 2, 3]).unwrap(), given(&[3, 2, 1, 0]).unwrap());
    assert_eq!((forwards.finger_count(), matches(&forwards, &backwards)), (4, false));
    assert!(
        (0..8).all(|finger| matches(&forwards, &ENGINE.extract(&print(finger)).unwrap()) == (finger < 4))
    );

    let photo = photo(Gesture::Hand, 0, |_| {});
    let [index, .., little] = photo.fingertips[..] else { panic!("a hand has four fingers") };
    let is_right_hand = index.radii(little.centre).x < 0.0;
    let hand = ENGINE.extract(&image(&photo)).unwrap();
    assert_eq!((matches(&hand, &forwards), matches(&hand, &backwards)), (is_right_hand, !is_right_hand));
}
