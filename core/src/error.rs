//! Every way that the library can fail.

use crate::PhotoAdvice;

/// A failure, with a message that says what to do about it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not in a format that can be read.
    #[error(
        "not a PNG, JPEG, JPEG 2000, BMP, GIF, TIFF, WebP, PGM or WSQ image, nor a standard record or container; save the print in one of these formats"
    )]
    UnsupportedFormat,
    /// The format, which this names, is known and cannot be read.
    #[error("{0} files cannot be read; save the print as a PNG or a JPEG")]
    UnreadFormat(&'static str),
    /// A TIFF or a GIF holds more than one picture.
    #[error("the file has several pages or frames; save each print as a file of its own")]
    SeveralPages,
    /// A container of the standard that this names has nothing but faces, palms, text or the like.
    #[error("the {0} file holds no image of a finger")]
    NoFingerImage(&'static str),
    /// A container with this many images was given where one print goes.
    #[error(
        "the file holds {0} images of fingers, where one print is needed; enrol it as a person, or give one finger"
    )]
    SeveralPrints(usize),
    /// A page has yet to fetch the decoder of this format.
    #[doc(hidden)]
    #[error("the decoder of this format is not loaded")]
    DecodersMissing,
    /// A minutiae record was given where only an image will do.
    #[error("this is a minutiae record, which holds no picture; give an image instead")]
    MinutiaeRecord,
    /// The bytes are not a whole minutiae record.
    #[error("not a usable minutiae record: {0}")]
    InvalidRecord(String),
    /// A record was compared with a template that keeps no minutiae.
    #[error(
        "a minutiae record cannot be compared with a template of release 0.1.0 or of the `paper` preset, which holds no minutiae; extract that print again, or give an image in place of the record"
    )]
    NoMinutiae,
    /// The format is known, but the file breaks its rules.
    #[error("the image cannot be decoded ({0}); capture or save it again")]
    CorruptImage(String),
    /// The input is past a stated limit.
    #[error("the image is too large: {0}")]
    ImageTooLarge(String),
    /// A resolution given by the caller is not that of a fingerprint reader.
    #[error("{0} dpi is not a fingerprint reader's resolution; give a value from 250 to 2400")]
    InvalidDpi(f32),
    /// The image has no detail at all.
    #[error("the image is blank; place a finger on the reader and capture again")]
    BlankImage,
    /// The image shows something other than a finger, or too little of one.
    #[error("no fingerprint was found in the image; capture again with more of the finger on the reader")]
    NoFingerprint,
    /// The image shows more than one finger, and a template of it would match each.
    #[error(
        "the image shows several fingers; capture one finger alone, crop the image to one, or give its source as a slap"
    )]
    SeveralFingers,
    /// A photo cannot be used.
    #[error("{}", .0.message())]
    UnusablePhoto(PhotoAdvice),
    /// A photo was given to an engine that was built without the weights that find fingertips.
    #[error(
        "photos need the fingertip finder; enable the `shipped-model` feature, or call `Engine::load_finder`"
    )]
    FinderMissing,
    /// A model of the `paper` preset came to a build without its networks.
    #[error("the model is of the `paper` preset; build Ridgeprint with its `paper` feature to run it")]
    PaperNotBuilt,
    /// An image that was given as a slap shows more than one hand's four fingers.
    #[error("the slap shows more than four fingers; capture one hand alone, without its thumb")]
    TooManyFingers,
    /// The image shows a finger, at another resolution than the one stated or assumed.
    #[error(
        "the ridges' spacing is impossible at {assumed} dpi, and suggests about {likely}; give the image's true dpi"
    )]
    WrongDpi {
        /// The resolution that the image was taken to have.
        assumed: u16,
        /// The one at which its ridges would be typical.
        likely: u16,
    },
    /// The bytes are not a whole template.
    #[error("not a valid template: {0}")]
    InvalidTemplate(String),
    /// A template is from another model than the one asked to compare it.
    #[error(
        "the template was made by model {template}, not by {model}, and templates of two models cannot be compared; give an image in place of one, or extract the print again with the other model"
    )]
    ModelMismatch {
        /// The model that made the template.
        template: crate::ModelId,
        /// The model in use.
        model: crate::ModelId,
    },
    /// The bytes are not a whole model.
    #[error("not a valid model file: {0}")]
    InvalidModel(String),
    /// A threshold would accept every finger, or is not a number.
    #[error("the threshold must be a number above 0, not {0}; the default is 40")]
    InvalidThreshold(f32),
    /// A finger was given too few touches, or too many.
    #[error("give 1 to {most} touches of the finger, not {given}")]
    TouchCount {
        /// How many were given.
        given: usize,
        /// The limit.
        most: usize,
    },
    /// A touch is too poor to enrol.
    #[error("touch {}: its quality is {quality}, and enrolling needs {needed}", touch + 1)]
    PoorQuality {
        /// The index of the touch to capture again.
        touch: usize,
        /// Its quality.
        quality: u8,
        /// The least that is enrolled.
        needed: u8,
    },
    /// The touches of a finger would too often reject their owner.
    #[error(
        "the touches are too poor to recognise their owner, with a quality of {total} in all where {needed} is needed; add a touch, or capture touch {} again",
        touch + 1
    )]
    PoorEnrolment {
        /// The index of the poorest touch.
        touch: usize,
        /// The sum of their qualities.
        total: u32,
        /// The least that is enrolled.
        needed: u32,
    },
    /// A finger's name is empty, too long, or holds a control character.
    #[error("a finger's name must have 1 to {most} bytes of UTF-8, and no control characters")]
    InvalidFingerName {
        /// The limit.
        most: usize,
    },
    /// A print of several fingers came with other prints, or with one finger's name.
    #[error("a print holds several fingers under names of their own; enrol it alone, with no finger's name")]
    CardNotAlone,
    /// A person would have no finger, or too many.
    #[error("a person has 1 to {most} fingers; remove one before adding another")]
    FingerCount {
        /// The limit.
        most: usize,
    },
    /// A person has no finger of this name.
    #[error("this person has no finger named {0:?}")]
    UnknownFinger(String),
    /// A person already has a finger of this name.
    #[error("this person already has a finger named {0:?}; give another name, or ask to replace it")]
    FingerTaken(String),
    /// Another person is enrolled with this finger.
    #[error("this finger is already enrolled as {id:?}; remove it there, or allow the duplicate")]
    DuplicateFinger {
        /// That person.
        id: String,
    },
    /// Too many attempts have failed.
    #[error("too many attempts have failed; try again in {} s", retry_after_ms.div_ceil(1000))]
    Throttled {
        /// How long is left.
        retry_after_ms: u32,
    },
    /// The touches of an enrolment are not all of one finger.
    #[error(
        "touch {} does not look like the same finger as the rest; capture it again, with one finger placed as before",
        touch + 1
    )]
    DifferentFingers {
        /// The index of the touch to capture again.
        touch: usize,
    },
    /// The bytes are not a whole gallery.
    #[error("not a valid gallery: {0}")]
    InvalidGallery(String),
    /// An id is empty or too long; this holds its length.
    #[error("an id must have 1 to 255 bytes of UTF-8, not {0}")]
    InvalidId(usize),
    /// A valid id is more than this store can hold; this holds the cause.
    #[error("this gallery cannot hold the id: {0}")]
    UnstorableId(&'static str),
    /// Nobody is enrolled under an id.
    #[error("{0:?} is not enrolled; enrol it first")]
    UnknownId(String),
    /// A gallery never replaces an entry.
    #[error("the id {0:?} is taken; remove that entry first, or give another id")]
    DuplicateId(String),
    /// A gallery's storage could not be read or written.
    #[error("the gallery's storage failed ({0}); what it held before is intact")]
    Storage(String),
    /// Another program replaced, overwrote or deleted a gallery's file while it was open.
    #[error("the gallery's file was replaced while it was in use, so it may lack what was added; try again")]
    Replaced,
    /// A database could not be reached, or refused a request.
    #[error("{0}")]
    Database(String),
    /// The device that runs the network failed.
    #[error("the device that runs the network failed: {0}")]
    Device(String),
}

impl Error {
    /// The failure to read a store's copy of `model`.
    #[doc(hidden)]
    pub fn damaged_model(model: crate::ModelId) -> Self {
        Self::InvalidGallery(format!("its copy of model {model} is damaged; supply that model"))
    }

    /// The index of the touch to capture again, if an enrolment was refused for one.
    pub fn touch(&self) -> Option<usize> {
        match *self {
            Self::PoorQuality { touch, .. }
            | Self::PoorEnrolment { touch, .. }
            | Self::DifferentFingers { touch } => Some(touch),
            _ => None,
        }
    }

    /// A name for the kind of failure that stays the same from release to release.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnsupportedFormat
            | Self::UnreadFormat(_)
            | Self::SeveralPages
            | Self::NoFingerImage(_)
            | Self::MinutiaeRecord => "unsupported-format",
            Self::SeveralPrints(_) => "several-fingers",
            Self::DecodersMissing => "decoders-missing",
            Self::InvalidRecord(_) => "invalid-template",
            Self::NoMinutiae => "no-minutiae",
            Self::CorruptImage(_) => "corrupt-image",
            Self::ImageTooLarge(_) => "image-too-large",
            Self::InvalidDpi(_) => "invalid-dpi",
            Self::BlankImage => "blank-image",
            Self::NoFingerprint | Self::UnusablePhoto(PhotoAdvice::ShowFingertips) => "no-fingerprint",
            Self::SeveralFingers | Self::TooManyFingers | Self::UnusablePhoto(PhotoAdvice::OneHand) => {
                "several-fingers"
            }
            Self::UnusablePhoto(_) => "unusable-photo",
            Self::FinderMissing => "finder-missing",
            Self::PaperNotBuilt => "paper-not-built",
            Self::WrongDpi { .. } => "wrong-dpi",
            Self::InvalidTemplate(_) => "invalid-template",
            Self::ModelMismatch { .. } => "model-mismatch",
            Self::InvalidModel(_) => "invalid-model",
            Self::InvalidThreshold(_) => "invalid-threshold",
            Self::TouchCount { .. } | Self::InvalidFingerName { .. } | Self::CardNotAlone => {
                "invalid-argument"
            }
            Self::PoorQuality { .. } | Self::PoorEnrolment { .. } => "poor-quality",
            Self::FingerCount { .. } => "too-many-fingers",
            Self::UnknownFinger(_) => "unknown-finger",
            Self::UnknownId(_) => "unknown-id",
            Self::DuplicateFinger { .. } => "duplicate-finger",
            Self::Throttled { .. } => "throttled",
            Self::DifferentFingers { .. } => "different-fingers",
            Self::InvalidGallery(_) => "invalid-gallery",
            Self::InvalidId(_) | Self::UnstorableId(_) => "invalid-id",
            Self::DuplicateId(_) | Self::FingerTaken(_) => "duplicate-id",
            Self::Storage(_) | Self::Replaced | Self::Database(_) => "storage-failed",
            Self::Device(_) => "device-failed",
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => {
                Self::InvalidGallery("the file is cut short; copy it again".into())
            }
            _ => Self::Storage(cause.to_string()),
        }
    }
}

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;
