//! Keeping two enrolments of one finger apart, while enrolments of other fingers go on side by side.
//!
//! An enrolment posts its touches under a serial number, and holds an advisory lock on that number
//! until it has committed or its session has died. It then waits for each earlier claim of the same
//! finger, so that its search for a duplicate finds what that one stored.

use postgres::Client;
use ridgeprint_core::{Claim, Result, Template};

use super::failed;

/// The first half of these advisory locks' keys, in SQL. It differs from one gallery to another.
const LOCKS: &str = "'ridgeprint_claims'::regclass::oid::integer";

/// Runs `work` once no earlier claim conflicts with this one.
pub fn holding<T>(
    client: &mut Client,
    claim: &Claim,
    work: impl FnOnce(&mut Client) -> Result<T>,
) -> Result<T> {
    let templates: Vec<u8> = claim.fingers.impressions().flat_map(Template::to_bytes).collect();
    // Lock 0 lasts for this one statement, and makes claims visible in the order of their numbers.
    let post = format!(
        "WITH turn AS MATERIALIZED (SELECT pg_advisory_xact_lock({LOCKS}, 0))
        INSERT INTO ridgeprint_claims (templates) SELECT $1 FROM turn
        RETURNING serial, pg_advisory_lock({LOCKS}, serial)::text"
    );
    let serial: i32 = client.query_one(&post, &[&templates]).map_err(failed)?.get(0);
    let result = wait_for_conflicts(client, claim, serial).and_then(|()| work(client));
    // The session may have died, and its lock with it. The next enrolment then deletes the row.
    _ = client.batch_execute(&format!(
        "SELECT pg_advisory_unlock({LOCKS}, {serial}); DELETE FROM ridgeprint_claims WHERE serial = {serial}"
    ));
    result
}

fn wait_for_conflicts(client: &mut Client, claim: &Claim, own: i32) -> Result<()> {
    let earlier = format!(
        "WITH abandoned AS (
            DELETE FROM ridgeprint_claims WHERE serial IN (
                SELECT serial FROM ridgeprint_claims
                WHERE CASE WHEN serial < $1 THEN pg_try_advisory_xact_lock_shared({LOCKS}, serial) END
                FOR UPDATE SKIP LOCKED
            )
        )
        SELECT serial, templates FROM ridgeprint_claims WHERE serial < $1"
    );
    for row in client.query(&earlier, &[&own]).map_err(failed)? {
        if Template::all_from_bytes(row.get(1)).is_ok_and(|touches| claim.conflicts_with(&touches)) {
            let wait = format!("SELECT pg_advisory_xact_lock_shared({LOCKS}, $1)");
            client.execute(&wait, &[&row.get::<_, i32>(0)]).map_err(failed)?;
        }
    }
    Ok(())
}
