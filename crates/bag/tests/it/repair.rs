use std::fs;

use headland_bag::{Compression, Options, Reader, repair};
use tempfile::tempdir;

use crate::{COUNT, first, read_numbers, write_unfinished};

#[test]
fn repair_keeps_all_that_was_readable_wherever_the_file_is_cut() {
    let folder = tempdir().unwrap();
    let whole = folder.path().join("whole");
    let custom_data = [("seed".into(), "7".into())].into();
    let options = Options { compression: Compression::Zstd, custom_data, ..Options::default() };
    write_unfinished(&whole, options.clone()).finish().unwrap();
    assert_eq!(repair(&whole, None).unwrap().changes, [""; 0]);
    let bytes = fs::read(whole.join("bag_0.mcap")).unwrap();

    let mut repaired_count = 0;
    for place in (8..bytes.len()).step_by(bytes.len() / 25) {
        let bag = folder.path().join(place.to_string());
        fs::create_dir(&bag).unwrap();
        // A power cut can leave zeros where the file had grown.
        let cut = [&bytes[..place], &vec![0; place % 2 * 700]].concat();
        fs::write(bag.join("bag_0.mcap"), &cut).unwrap();
        let readable = read_numbers(&bag).0;
        if repair(&bag, None).is_err() {
            assert_eq!((readable, fs::read(bag.join("bag_0.mcap")).unwrap()), (vec![], cut));
            continue;
        }
        repaired_count += 1;
        assert_eq!(read_numbers(&bag), (readable, vec![]), "cut at {place}");
        assert_eq!(Reader::open(&bag).unwrap().custom_data(), &options.custom_data);
        assert_eq!(fs::read(bag.join("bag_0.mcap.damaged")).unwrap(), cut);
        assert!(fs::metadata(bag.join("bag_0.mcap")).unwrap().len() < 20_000, "not compressed");
        assert_eq!(repair(&bag, None).unwrap().changes, [""; 0]);
    }
    assert!(repaired_count > 15);
}

#[test]
fn a_damaged_chunk_costs_only_itself_and_an_empty_file_is_left_out() {
    let folder = tempdir().unwrap();
    let (bag, copy) = (folder.path().join("bag"), folder.path().join("copy"));
    write_unfinished(&bag, Options::default()).finish().unwrap();
    let mut bytes = fs::read(bag.join("bag_0.mcap")).unwrap();
    let first_image = bytes.windows(100).position(|part| part == [7; 100]).unwrap();
    bytes[first_image] = 8;
    fs::write(bag.join("bag_0.mcap"), &bytes).unwrap();
    fs::write(bag.join("bag_1.mcap"), []).unwrap();

    let expected = (first(COUNT)[5..].to_vec(), vec![]);
    assert_eq!(repair(&bag, Some(&copy)).unwrap().messages, COUNT as u64 - 5 + 3);
    assert_eq!(read_numbers(&copy), expected);
    assert_eq!(fs::read(bag.join("bag_0.mcap")).unwrap(), bytes);
    assert!(repair(&bag, Some(&copy)).unwrap_err().to_string().contains("already exists"));
    repair(&bag, None).unwrap();
    assert_eq!(read_numbers(&bag), expected);
}
