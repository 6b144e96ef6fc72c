//! Reads one file of rosbag2's SQLite storage, the default up to Humble.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::{Damage, TopicInfo, Visit};

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // Without this, SQLite refuses the whole of a file that is shorter than its header says.
    connection.pragma_update(None, "writable_schema", true)?;
    Ok(connection)
}

pub(super) fn topics(path: &Path) -> Result<(BTreeMap<i64, TopicInfo>, Option<Damage>), Damage> {
    let connection = open(path)?;
    let mut topics: BTreeMap<i64, TopicInfo> = connection
        .prepare("SELECT id, name, type FROM topics")?
        .query_map([], |row| {
            Ok((row.get(0)?, TopicInfo { name: row.get(1)?, type_name: row.get(2)?, count: 0 }))
        })?
        .collect::<Result<_, _>>()?;
    let mut statement = connection.prepare("SELECT topic_id FROM messages")?;
    let counted = statement.query_map([], |row| row.get(0))?.try_for_each(|id| {
        topics.entry(id?).and_modify(|topic| topic.count += 1);
        Ok(())
    });
    Ok((topics, counted.err()))
}

pub(super) fn read(path: &Path, wanted: &[i64], visit: Visit) -> Result<(), Damage> {
    let connection = open(path)?;
    let ids: Vec<String> = wanted.iter().map(i64::to_string).collect();
    let mut statement = connection.prepare(&format!(
        "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({}) ORDER BY id",
        ids.join(", ")
    ))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if visit(row.get(0)?, row.get(1)?, row.get_ref(2)?.as_blob()?).is_break() {
            break;
        }
    }
    Ok(())
}
