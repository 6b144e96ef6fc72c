use headland_formats::Result;
use headland_formats::elevation::{self, Elevation};
use headland_model::geometry::DVec2;

use crate::samples::{GRID, geotiff};
use crate::{Folder, assert_refused, assert_warned};

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Elevation> {
    elevation::read(&Folder::new().write(name, content), &mut Vec::new())
}

#[test]
fn grids_run_from_the_south_with_gaps_filled() {
    let mut warnings = Vec::new();
    let ascii = elevation::read(&Folder::new().write("a.asc", GRID), &mut warnings).unwrap();
    assert_warned(&warnings, "1 cells have no data");
    assert_eq!(ascii.grid.heights_m, [4.0, 5.5, 6.0, 1.0, 2.0, 2.0]);
    assert_eq!(
        (ascii.grid.origin_m, ascii.grid.cell_m),
        (DVec2::new(-0.5, -0.25), DVec2::splat(0.5))
    );
    assert_eq!(read("a.TIF", geotiff(0.5, [5e5, 44e5], &[])).unwrap(), ascii);
    assert_eq!(read("a.asc", GRID.replace('.', ",")).unwrap(), ascii);
}

/// The expected values are from pyproj 3.7.2.
#[test]
fn projections_give_metres_and_a_place_on_earth() {
    let utm = read("a.tif", geotiff(2.0, [299_997.0, 6_200_002.0], &[[3072, 32719]])).unwrap();
    let centre = utm.centre.unwrap();
    assert!(
        (centre.latitude_deg + 34.3220050522).abs() < 1e-8
            && (centre.longitude_deg + 71.1737707616).abs() < 1e-8
    );
    let degrees = read("a.tif", geotiff(1e-4, [18.0, 40.0001], &[[1024, 2]])).unwrap();
    assert!(degrees.grid.cell_m.abs_diff_eq(DVec2::new(8.539386, 11.103463), 1e-5));
    let feet = read("a.tif", geotiff(10.0, [0.0; 2], &[[3076, 9002], [4099, 9002]])).unwrap().grid;
    assert_eq!((feet.cell_m.x, feet.heights_m[3]), (3.048, 0.3048));
}

#[test]
fn a_grey_image_keeps_all_sixteen_bits() {
    let path = Folder::new();
    let image = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(2, 2, vec![0, 1, 2, 65_535]);
    image.unwrap().save(path.write("a.png", "")).unwrap();
    let found = elevation::read(&path.path("a.png"), &mut Vec::new()).unwrap();
    assert_eq!(
        (found.has_scale, found.grid.heights_m),
        (false, vec![2.0 / 65_535.0, 1.0, 0.0, 1.0 / 65_535.0])
    );
}

#[test]
fn a_header_that_disagrees_with_its_data_is_refused() {
    assert_refused(
        read("a.asc", GRID.replace("ncols 3", "ncols 4")),
        "claims 4 × 2 heights, but it holds 6",
    );
    assert_refused(read("a.asc", GRID.replace("ncols 3", "ncols 4e18")), "at most 100000000");
    assert_refused(read("a.asc", GRID.replace("5.5", "five")), "a.asc:8: `five` is not a number");
    assert_refused(read("a.asc", GRID.replace("cellsize", "size")), "no `cellsize`");
    assert_refused(read("a.tif", geotiff(-1.0, [0.0; 2], &[])), "rotated or mirrored");
}
