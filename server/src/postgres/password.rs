//! libpq's password file: lines of `host:port:database:user:password`, where `*` matches anything.

use std::path::PathBuf;

use super::Address;

/// The password of the first line that matches. Like libpq, this ignores a file that others can read.
pub fn from_file(address: &Address) -> Option<String> {
    let path =
        address.get("passfile").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pgpass")))?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    let user =
        address.get("user").map(String::from).or_else(|| std::env::var("USER").ok()).unwrap_or_default();
    let host = if address.is_socket() { "localhost" } else { address.hosts() };
    let wanted = [host, address.get("port").unwrap_or("5432"), address.get("dbname").unwrap_or(&user), &user];
    std::fs::read_to_string(path).ok()?.lines().map(fields).find_map(|fields| {
        let matches = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

/// A backslash escapes the next character.
fn fields(line: &str) -> Vec<String> {
    let (mut characters, mut fields, mut field) = (line.chars(), Vec::new(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.extend(characters.next()),
            ':' => fields.push(std::mem::take(&mut field)),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
