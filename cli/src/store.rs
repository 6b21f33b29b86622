//! Opening the gallery that an argument names: a file, or a database.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ridgeprint::{Enrolment, Model};
use ridgeprint_core::{Damage, Disk, GalleryFile, WritableStore};
use ridgeprint_files as files;
use ridgeprint_server::{Address, Connection, PostgresGallery};

pub type Gallery = Box<dyn WritableStore + Send + Sync>;

#[derive(Clone, Copy)]
pub enum Access {
    /// Never waits.
    Search,
    /// Holds off a file's writers, and needs no right to write.
    Check,
    /// Holds off other writers.
    Change,
    /// Holds off a file's other writers, and none of a database's.
    Enrol,
    /// Holds off other writers of a gallery that may be damaged.
    Repair,
}

/// Where a gallery is, or will be.
pub enum Place {
    File(PathBuf),
    Database(Address),
}

fn waiting() {
    eprintln!("waiting for another process to finish with the gallery");
}

pub fn warn_of(damage: &[Damage]) {
    damage.iter().for_each(|damage| eprintln!("warning: {damage}; see `ridgeprint check`"));
}

fn connect(address: &Address, access: Access) -> Result<Connection> {
    let mut connection = Connection::open(address)?;
    if matches!(access, Access::Change | Access::Repair) {
        connection.lock(waiting)?;
    }
    Ok(connection)
}

impl Place {
    pub fn parse(argument: &Path) -> Result<Self> {
        let text = argument.to_string_lossy();
        Ok(if Address::is_meant(&text) {
            Self::Database(Address::parse(&text)?)
        } else {
            Self::File(argument.into())
        })
    }

    pub fn open(&self, access: Access) -> Result<Gallery> {
        match self {
            Self::Database(address) => Ok(Box::new(PostgresGallery::open(connect(address, access)?)?)),
            Self::File(path) => files::naming(path, || {
                let writing = || path.metadata().and_then(|_| Disk::writing(path, waiting));
                Ok(Box::new(match access {
                    Access::Search => GalleryFile::open(Disk::reading(path)?),
                    Access::Check => GalleryFile::open_to_check(Disk::checking(path, waiting)?),
                    Access::Change | Access::Enrol => GalleryFile::open(writing()?),
                    Access::Repair => GalleryFile::open_to_check(writing()?),
                }?) as Gallery)
            }),
        }
    }

    /// Opens the gallery to change it, if there is one.
    pub fn open_if_present(&self, access: Access) -> Result<Option<Gallery>> {
        match self {
            Self::Database(address) => {
                let mut connection = connect(address, access)?;
                let gallery =
                    connection.has_gallery()?.then(|| PostgresGallery::open(connection)).transpose()?;
                Ok(gallery.map(|gallery| Box::new(gallery) as Gallery))
            }
            Self::File(path) if !path.exists() => Ok(None),
            Self::File(path) => files::naming(path, || {
                let disk = Disk::writing(path, waiting)?;
                let gallery =
                    (!GalleryFile::is_absent(&disk)?).then(|| GalleryFile::open(disk)).transpose()?;
                Ok(gallery.map(|gallery| Box::new(gallery) as Gallery))
            }),
        }
    }

    /// Opens the gallery so that it holds off nobody, or starts an empty one for `model`.
    #[cfg(feature = "serve")]
    pub fn open_to_serve(&self, model: &Model) -> Result<ridgeprint_server::service::Gallery> {
        use ridgeprint_server::service::Gallery;
        let is_there = match self {
            Self::Database(address) => Connection::open(address)?.has_gallery()?,
            Self::File(path) => {
                Disk::reading(path).is_ok_and(|disk| GalleryFile::is_absent(&disk) == Ok(false))
            }
        };
        if !is_there {
            self.create(model, &[])?;
        }
        match self {
            Self::Database(address) => {
                Ok(Gallery::Database(PostgresGallery::open(Connection::open(address)?)?.into()))
            }
            Self::File(path) => files::naming(path, || {
                Ok(Gallery::File(GalleryFile::open(Disk::sharing(path)?)?.into(), path.clone()))
            }),
        }
    }

    /// Starts a gallery with its `first` entries, and leaves nothing behind if that fails. `None` if
    /// another process has started one.
    pub fn create(&self, model: &Model, first: &[(String, Enrolment)]) -> Result<Option<Gallery>> {
        match self {
            Self::Database(address) => {
                let mut connection = connect(address, Access::Change)?;
                if connection.has_gallery()? {
                    return Ok(None);
                }
                Ok(Some(Box::new(PostgresGallery::create(connection, model, first)?)))
            }
            Self::File(path) => files::naming(path, || {
                let gallery =
                    GalleryFile::create_on_disk(path, model.id(), &model.to_bytes(), first, waiting)?;
                Ok(gallery.map(|gallery| Box::new(gallery) as Gallery))
            }),
        }
    }
}
