#[test]
fn built_ins_load() {
    for name in ["vineyard", "cnrbot", "polibot", "flat", "orchard", "hillside", "lunar_yard"] {
        let loaded = headland_load::scenario(name, &[]).unwrap();
        assert_eq!((loaded.warnings, loaded.assumptions), (vec![], vec![]), "{name}");
        assert!(loaded.model.actors[0].robot.locked.is_empty());
    }
}
