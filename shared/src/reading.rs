//! The one way in: any file that holds a print, known by its content.

use std::collections::BTreeMap;

use ridgeprint_codecs::container::{Container, Enclosed, Subject};
use ridgeprint_codecs::{Decode, Raster, decode};
use ridgeprint_core::minutiae::{is_record, read_record};

use crate::{
    Analysis, Dpi, Engine, Enrolment, Error, Finger, FingerPosition, Image, ImageSource, Result, Template,
};

/// What the caller knows of an image better than its file does. Templates and records ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// Its resolution.
    pub dpi: Option<Dpi>,
    /// What it shows.
    pub source: Option<ImageSource>,
}

impl ReadOptions {
    /// `image`, with whatever of these was given.
    pub fn apply(self, image: Image) -> Image {
        let image = self.source.into_iter().fold(image, Image::with_source);
        self.dpi.into_iter().fold(image, Image::with_dpi)
    }
}

/// The fingers in a file, such as the ten of a card.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fingers {
    /// At least one, in the order of their positions.
    pub fingers: Vec<FingerPrints>,
    /// For each of the file's images or views that gave no template, a line that says why.
    pub refused: Vec<String>,
}

/// The prints of one finger in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct FingerPrints {
    /// `None` if the file does not say. Such prints are each given as a finger of their own.
    pub position: Option<FingerPosition>,
    /// At least one.
    pub impressions: Vec<Template>,
}

impl Fingers {
    /// The person that has these fingers, each named by its position or else by its place among the others.
    pub fn enrolment(self) -> Result<Enrolment> {
        let is_alone = self.fingers.len() == 1;
        let named = |(FingerPrints { position, impressions }, place): (_, u32)| {
            let finger = Finger::stored(impressions)?;
            match position {
                Some(position) => finger.named(position.name()),
                None if is_alone => Ok(finger),
                None => finger.named(&format!("finger-{place}")),
            }
        };
        Enrolment::of(self.fingers.into_iter().zip(1..).map(named).collect::<Result<_>>()?)
    }
}

/// One print of a finger that has no name.
impl From<Template> for Fingers {
    fn from(print: Template) -> Self {
        Self { fingers: vec![FingerPrints { position: None, impressions: vec![print] }], refused: Vec::new() }
    }
}

/// A print's template, and for an image how it came about.
pub type Examined = (Template, Option<Analysis>);

impl From<Analysis> for Examined {
    fn from(analysis: Analysis) -> Self {
        (analysis.template.clone(), Some(analysis))
    }
}

impl Engine {
    /// The template of any print: an image or a photo, a template, a standard minutiae record, or a
    /// standard container of one finger or one slap. It blocks, as [`extract`](Self::extract) does.
    pub fn read(&self, bytes: &[u8], options: ReadOptions) -> Result<Template> {
        Ok(self.examine(bytes, options)?.0)
    }

    /// The same, with the analysis of an image.
    #[doc(hidden)]
    pub fn examine(&self, bytes: &[u8], options: ReadOptions) -> Result<Examined> {
        pollster::block_on(self.reader(options, decode).print(bytes))
    }

    /// Every finger in a file, for enrolling a person. A card or a record may hold several; any
    /// other file gives what [`read`](Self::read) does.
    pub fn read_fingers(&self, bytes: &[u8], options: ReadOptions) -> Result<Fingers> {
        pollster::block_on(self.reader(options, decode).fingers(bytes))
    }

    /// For a browser, which cannot block, and fetches most decoders only when a file needs them.
    #[doc(hidden)]
    pub fn reader(&self, options: ReadOptions, decode: Decode) -> Reader<'_> {
        Reader { engine: self, options, decode }
    }
}

/// An engine, with what it needs to read files.
pub struct Reader<'a> {
    engine: &'a Engine,
    options: ReadOptions,
    decode: Decode,
}

impl Reader<'_> {
    /// See [`Engine::read`].
    pub async fn print(&self, bytes: &[u8]) -> Result<Examined> {
        if Template::is_template(bytes) {
            let template = Template::from_bytes(bytes)?;
            return template.check_model(self.engine.model()).map(|()| (template, None));
        }
        if is_record(bytes) {
            return Ok((Template::of_record(self.engine.model(), &read_record(bytes)?)?, None));
        }
        let analysis = match Container::open(bytes)? {
            Some(container) => self.clearest(container).await,
            None => self.analyse((self.decode)(bytes)?, None).await,
        }?;
        Ok(analysis.into())
    }

    /// See [`Engine::read_fingers`].
    pub async fn fingers(&self, bytes: &[u8]) -> Result<Fingers> {
        let mut found = Found::default();
        if is_record(bytes) {
            let views = read_record(bytes)?;
            Template::of_record(self.engine.model(), &views)?;
            for view in views {
                found
                    .add(Subject::Finger(view.position), Template::of_record(self.engine.model(), &[view]))?;
            }
        } else if let Some(mut container) = Container::open(bytes)? {
            for image in container.images() {
                let analysis = self.enclosed(&mut container, &image).await;
                found.add(image.subject, analysis.map(|analysis| analysis.template))?;
            }
        } else {
            return Ok(self.print(bytes).await?.0.into());
        }
        found.into_fingers()
    }

    /// The best of a container's images, which must all be of one finger.
    async fn clearest(&self, mut container: Container<'_>) -> Result<Analysis> {
        let images = container.images();
        let subject = images[0].subject;
        let is_named = !matches!(subject, Subject::Finger(None) | Subject::Slap([]));
        if !images[1..].iter().all(|image| is_named && image.subject == subject) {
            return Err(Error::SeveralPrints(images.len()));
        }
        let quality = |result: &Result<Analysis>| result.as_ref().ok().map(|found| found.template.quality());
        let mut best = self.enclosed(&mut container, &images[0]).await;
        for image in &images[1..] {
            match self.enclosed(&mut container, image).await {
                Err(error) if !is_a_poor_print(&error) => return Err(error),
                next if quality(&next) > quality(&best) => best = next,
                _ => {}
            }
        }
        best
    }

    async fn enclosed(&self, container: &mut Container<'_>, image: &Enclosed<'_>) -> Result<Analysis> {
        self.analyse(container.decode(image, self.decode)?, ImageSource::of_subject(image.subject)).await
    }

    async fn analyse(&self, raster: Raster, source: Option<ImageSource>) -> Result<Analysis> {
        let options = ReadOptions { source: self.options.source.or(source), ..self.options };
        self.engine.analyse(&options.apply(Image::of_raster(raster)?)).await
    }
}

/// Whether the fault lies with one impression, as with a missing finger, and not with the file.
fn is_a_poor_print(error: &Error) -> bool {
    use Error::{BlankImage, InvalidRecord, NoFingerprint, SeveralFingers, TooManyFingers, UnusablePhoto};
    matches!(
        error,
        BlankImage | NoFingerprint | SeveralFingers | TooManyFingers | UnusablePhoto(_) | InvalidRecord(_)
    )
}

/// A file's prints, as they are read.
#[derive(Default)]
struct Found {
    named: BTreeMap<FingerPosition, Vec<Template>>,
    unnamed: Vec<Template>,
    /// Slaps that lack a finger, so that it is not known which the others are.
    slaps: Vec<Template>,
    refusals: Vec<(usize, Error)>,
    count: usize,
}

impl Found {
    fn add(&mut self, subject: Subject, print: Result<Template>) -> Result<()> {
        self.count += 1;
        match (print, subject) {
            (Err(error), _) if is_a_poor_print(&error) => self.refusals.push((self.count, error)),
            (Err(error), _) => return Err(error),
            (Ok(print), Subject::Finger(Some(position))) => {
                self.named.entry(position).or_default().push(print)
            }
            (Ok(print), Subject::Finger(None)) => self.unnamed.push(print),
            (Ok(slap), Subject::Slap(codes)) if slap.finger_count() == codes.len() => {
                for (&code, print) in codes.iter().zip(slap.lone_fingers()) {
                    self.add(Subject::Finger(FingerPosition::of_code(code)), Ok(print))?;
                    self.count -= 1;
                }
            }
            (Ok(slap), Subject::Slap(_)) => self.slaps.push(slap),
        }
        Ok(())
    }

    fn into_fingers(self) -> Result<Fingers> {
        let named = self.named.into_iter().map(|(position, prints)| (Some(position), prints));
        // Beside all ten fingers, such a slap shows none that is new.
        let slaps = if named.len() < 10 { self.slaps } else { Vec::new() };
        let unnamed = self.unnamed.into_iter().chain(slaps).map(|print| (None, vec![print]));
        let fingers: Vec<_> = named
            .chain(unnamed)
            .map(|(position, impressions)| FingerPrints { position, impressions })
            .collect();
        let line = |(number, error): &(usize, Error)| format!("print {number} of {}: {error}", self.count);
        match self.refusals.first() {
            Some((_, error)) if fingers.is_empty() => Err(error.clone()),
            _ => Ok(Fingers { fingers, refused: self.refusals.iter().map(line).collect() }),
        }
    }
}
