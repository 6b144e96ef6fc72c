//! A type's definition and hash, from the files that its package installs.

use std::fs;

/// The built-in types of a `.msg` file.
const PRIMITIVES: &str = "bool byte char float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64 string wstring";

/// The text of the type and of all that it contains, laid out as rosbag2 does: from the `.msg`
/// files, or else from the `.idl` files.
pub(super) fn definition(type_name: &str) -> Option<String> {
    let heading = |label: &str, name: &str| format!("{}\n{label}: {name}\n", "=".repeat(80));
    if let Some(files) = with_dependencies(type_name, "msg", msg_dependencies) {
        let part = |(index, (name, text)): (usize, (String, String))| match index {
            0 => text,
            _ => format!("\n{}{text}", heading("MSG", &name.replace("/msg/", "/"))),
        };
        return Some(files.into_iter().enumerate().map(part).collect());
    }
    let files = with_dependencies(type_name, "idl", idl_dependencies)?;
    let parts: Vec<_> = files.iter().map(|(name, text)| heading("IDL", name) + text).collect();
    Some(parts.join("\n"))
}

/// The `RIHS01_` hash, which packages install from Iron on.
pub(super) fn hash(type_name: &str) -> Option<String> {
    let described: serde_json::Value = serde_json::from_str(&installed(type_name, "json")?).ok()?;
    let own =
        described["type_hashes"].as_array()?.iter().find(|it| it["type_name"] == type_name)?;
    own["hash_string"].as_str().map(Into::into)
}

fn installed(type_name: &str, extension: &str) -> Option<String> {
    let prefixes = std::env::var_os("AMENT_PREFIX_PATH")?;
    let read = |prefix: std::path::PathBuf| {
        fs::read_to_string(prefix.join(format!("share/{type_name}.{extension}"))).ok()
    };
    std::env::split_paths(&prefixes).find_map(read)
}

/// Each type's name and text, with this one first.
fn with_dependencies(
    type_name: &str,
    extension: &str,
    dependencies: fn(&str, &str) -> Vec<String>,
) -> Option<Vec<(String, String)>> {
    let (mut files, mut wanted) = (Vec::new(), vec![type_name.to_owned()]);
    while let Some(name) = wanted.pop() {
        if files.iter().all(|(known, _)| *known != name) {
            let text = installed(&name, extension)?;
            wanted.extend(dependencies(name.split('/').next()?, &text).into_iter().rev());
            files.push((name, text));
        }
    }
    Some(files)
}

fn msg_dependencies(package: &str, text: &str) -> Vec<String> {
    let of_line = |line: &str| {
        let kind = line.trim_start().split(['#', '[', '<', ' ', '\t']).next()?;
        if kind.is_empty() || PRIMITIVES.split(' ').any(|primitive| primitive == kind) {
            return None;
        }
        let package = kind.split_once('/').map_or(package, |(package, _)| package);
        Some(format!("{package}/msg/{}", kind.rsplit('/').next()?))
    };
    text.lines().filter_map(of_line).collect()
}

fn idl_dependencies(_package: &str, text: &str) -> Vec<String> {
    let of_line = |line: &str| {
        let file = line.trim().strip_prefix("#include")?.trim_matches([' ', '"', '<', '>']);
        file.strip_suffix(".idl").map(Into::into)
    };
    text.lines().filter_map(of_line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_types_of_fields_are_dependencies() {
        let text =
            "# Pose of it\r\n\r\n  Point[<=3] at # b\nstring<=5[] a\nint8 X=1\nstd_msgs/Header\th";
        let found = super::msg_dependencies("own", text);
        assert_eq!(found, ["own/msg/Point", "std_msgs/msg/Header"]);
        let text = "// a\n#include \"a/msg/B.idl\"\n#include <c/msg/D.idl>\nmodule own {";
        assert_eq!(super::idl_dependencies("own", text), ["a/msg/B", "c/msg/D"]);
    }
}
