//! A database's address, in the forms that libpq takes: a URL or `key=value` pairs, completed from
//! the `PG*` variables. An address may hold a password anywhere, so no error repeats any of it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use percent_encoding::percent_decode_str;
use ridgeprint_core::{Error, Result};

/// libpq's settings, each with its variable if it has one.
const SETTINGS: [(&str, &str); 26] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("client_encoding", ""),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("keepalives", ""),
    ("keepalives_count", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("service", "PGSERVICE"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("tcp_user_timeout", ""),
    ("user", "PGUSER"),
];

/// Where builds of libpq look for a server when no host is given.
const DEFAULT_HOSTS: &str = if cfg!(unix) { "/var/run/postgresql,/tmp" } else { "localhost" };

/// The settings of a connection.
#[derive(Clone)]
pub struct Address(BTreeMap<&'static str, String>);

pub(super) fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::Database(format!("the database's address cannot be used: {cause}"))
}

impl Address {
    /// Whether `text` is meant as a database's address, and so must never be taken for a file's name.
    pub fn is_meant(text: &str) -> bool {
        let first_key = text.split_once('=').map(|(key, _)| key.trim());
        text.contains("://")
            || text.to_lowercase().contains("password=")
            || SETTINGS.iter().any(|&(name, _)| first_key == Some(name))
    }

    /// Reads `text`, and takes what it leaves out from the environment.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, |variable| std::env::var(variable).ok())
    }

    pub(super) fn parse_with(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let pairs = match text.split_once("://").filter(|(scheme, _)| !scheme.contains('=')) {
            // SQLAlchemy names its driver after a plus.
            Some((scheme, rest)) => match scheme.split('+').next() {
                Some("postgresql" | "postgres") => url_pairs(rest)?,
                _ => return Err(invalid("a URL must start with postgresql://")),
            },
            None => keyword_pairs(text)?,
        };
        let mut settings = BTreeMap::new();
        for (key, value) in pairs {
            let Some(&(name, _)) = SETTINGS.iter().find(|(name, _)| *name == key) else {
                let known = SETTINGS.map(|(name, _)| name).join(", ");
                return Err(invalid(format_args!("it has a setting that is none of {known}")));
            };
            settings.insert(name, value);
        }
        settings.retain(|_, value| !value.is_empty());
        for (name, source) in SETTINGS.into_iter().filter(|(_, source)| !source.is_empty()) {
            if let Some(value) = variable(source).filter(|value| !value.is_empty()) {
                settings.entry(name).or_insert(value);
            }
        }
        Ok(Self(settings))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The names, addresses and sockets' folders that may be tried.
    pub(super) fn hosts(&self) -> &str {
        self.get("host").or(self.get("hostaddr")).unwrap_or(DEFAULT_HOSTS)
    }

    /// Whether every host is reached through a Unix socket.
    pub(super) fn is_socket(&self) -> bool {
        self.get("hostaddr").is_none() && self.hosts().split(',').all(|host| host.starts_with('/'))
    }

    /// Whether every host is this machine.
    pub(super) fn is_local(&self) -> bool {
        let is_local = |host: &str| {
            host.starts_with('/')
                || host == "localhost"
                || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.get("hostaddr").unwrap_or(self.hosts()).split(',').all(is_local)
    }

    /// The driver's settings, but for TLS.
    pub(super) fn config(&self) -> Result<postgres::Config> {
        let mut pairs = BTreeMap::from([("connect_timeout", "10"), ("host", self.hosts())]);
        for (&name, value) in &self.0 {
            match (name, value.as_str()) {
                ("service", _) => {
                    return Err(invalid("service files are not read; give the settings themselves"));
                }
                ("gssencmode", "require") => {
                    return Err(invalid("GSSAPI encryption is not supported; use TLS"));
                }
                ("client_encoding" | "gssencmode" | "passfile", _) => {}
                ("sslcert" | "sslkey" | "sslmode" | "sslrootcert", _) => {}
                ("keepalives_count", count) => _ = pairs.insert("keepalives_retries", count),
                (name, value) => _ = pairs.insert(name, value),
            }
        }
        let quoted = |(name, value): (&str, &str)| {
            format!("{name}='{}' ", value.replace('\\', "\\\\").replace('\'', "\\'"))
        };
        pairs
            .into_iter()
            .map(quoted)
            .collect::<String>()
            .parse()
            .map_err(|cause| invalid(super::causes(&cause)))
    }
}

/// `[user[:password]@][host[:port][,...]][/dbname][?key=value&...]`
fn url_pairs(url: &str) -> Result<Vec<(String, String)>> {
    let authority_len = url.find('/').unwrap_or(url.len());
    let (credentials, rest) = match url[..authority_len].rfind('@') {
        Some(at) => (&url[..at], &url[at + 1..]),
        None => ("", url),
    };
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (hosts, dbname) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = hosts.split(',').map(host_and_port).unzip();
    // Otherwise the rest of the password would be sent off as the name of a host or a database.
    if dbname.contains('@') || ports.iter().any(|port| !port.is_empty() && port.parse::<u16>().is_err()) {
        return Err(invalid("it is not a whole URL; write a / in a password as %2F, and an @ as %40"));
    }
    let hosts = hosts.join(",");
    let ports = if ports.concat().is_empty() { String::new() } else { ports.join(",") };
    let mut pairs =
        vec![("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", dbname)];
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        pairs.push(match pair.split_once('=').ok_or_else(|| invalid("a setting in it has no value"))? {
            ("ssl", "true") => ("sslmode", "require"),
            pair => pair,
        });
    }
    let decoded = |text: &str| {
        percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| invalid("it is not UTF-8"))
    };
    pairs.into_iter().map(|(key, value)| Ok((decoded(key)?, decoded(value)?))).collect()
}

fn host_and_port(text: &str) -> (&str, &str) {
    match text.strip_prefix('[').and_then(|bracketed| bracketed.split_once(']')) {
        Some((ipv6, port)) => (ipv6, port.strip_prefix(':').unwrap_or(port)),
        None => text.split_once(':').unwrap_or((text, "")),
    }
}

/// `key=value key='a value'`, where a backslash escapes the next character.
fn keyword_pairs(text: &str) -> Result<Vec<(String, String)>> {
    let (mut rest, mut pairs) = (text.trim_start(), Vec::new());
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=').ok_or_else(|| invalid("a setting in it has no value"))?;
        let after = after.trim_start();
        let quoted = after.strip_prefix('\'');
        let (mut characters, mut value) = (quoted.unwrap_or(after).chars(), String::new());
        loop {
            match characters.next() {
                Some('\\') => value.extend(characters.next()),
                Some('\'') if quoted.is_some() => break,
                None if quoted.is_some() => return Err(invalid("a quoted value in it has no end")),
                Some(character) if quoted.is_some() || !character.is_whitespace() => value.push(character),
                _ => break,
            }
        }
        pairs.push((key.trim().to_owned(), value));
        rest = characters.as_str().trim_start();
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(text: &str) -> Result<String> {
        let address = Address::parse_with(text, |variable| (variable == "PGPORT").then(|| "6000".into()))?;
        address.config()?;
        Ok(address.0.iter().map(|(name, value)| format!("{name}={value};")).collect())
    }

    #[test]
    fn each_form_gives_its_settings_and_the_environment_the_rest() {
        for (text, expected) in [
            ("postgresql:///db", "dbname=db;port=6000;"),
            ("postgres://a%40b:p%2Fw@[::1]:5,h:6/d", "dbname=d;host=::1,h;password=p/w;port=5,6;user=a@b;"),
            ("postgresql+psycopg://u:p@w@h?port=7", "host=h;password=p@w;port=7;user=u;"),
            ("postgresql://%2Frun/d?options=-cx%3D1", "dbname=d;host=/run;options=-cx=1;port=6000;"),
            (r" host = h password='a \' ://b' user=c\ d", "host=h;password=a ' ://b;port=6000;user=c d;"),
        ] {
            assert!(Address::is_meant(text));
            assert_eq!(settings(text).unwrap(), expected);
        }
        assert!(!["staff.rpg", "./host=a.rpg", "year=2027/staff.rpg"].into_iter().any(Address::is_meant));
    }

    #[test]
    fn no_refusal_repeats_the_password() {
        for text in [
            "mysql://u:hunter@h/d",
            "jdbc:postgresql://h/d?password=hunter",
            "postgresql://u:hunter/2@h/d",
            "postgresql://u:2/hunter@h/d",
            "postgresql://h/d?password=a&hunter=2",
            "host=h password=a hunter",
            "host=h password='hunter",
            "host=h port=hunter",
            "Host=h;Password=hunter",
        ] {
            assert!(Address::is_meant(text));
            assert!(!settings(text).unwrap_err().to_string().contains("hunter"), "{text}");
        }
    }
}
