"""TIFF and JPEG, against tifffile and Pillow."""

import numpy as np
import pytest
import tifffile
import tilecl as tc
from PIL import Image

TYPES = [np.dtype(code).name for code in "?BbHhIiQqefdFD"]


def items(shape, dtype="uint16"):
    random = np.random.default_rng(1)
    values = random.normal(0, 100, shape) + 1j * random.normal(0, 100, shape)
    if np.dtype(dtype).kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    return values.real > 0 if dtype == "bool" else (values if "complex" in dtype else values.real).astype(dtype)


def assert_loads(path, expected, **options):
    dtype = "float16" if expected.dtype == "float16" else None
    np.testing.assert_array_equal(tc.asnumpy(tc.load(path, dtype=dtype, **options)), expected, strict=True)


def assert_refused(path, words):
    with pytest.raises(ValueError, match=words):
        tc.asnumpy(tc.load(path))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", [{}, {"rowsperstrip": 8, "compression": "zlib"}, {"tile": (16, 32), "bigtiff": True}])
def test_tiff_of_every_type(tmp_path, dtype, order, form):
    stack = items((2, 35, 41), dtype)
    tifffile.imwrite(tmp_path / "x.tif", stack, byteorder=order, photometric="minisblack", **form)
    assert_loads(tmp_path / "x.tif", stack)


@pytest.mark.parametrize("compression", [None, "lzw", "packbits", "zlib"])
@pytest.mark.parametrize("blocks", [{"rowsperstrip": 7}, {"tile": (32, 16)}])
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_tiff_channels_come_last(tmp_path, compression, blocks, planar):
    stack = items((2, 33, 47, 3))
    stored = stack if planar == "contig" else np.moveaxis(stack, 3, 1)
    form = {"compression": compression, "predictor": compression in ("lzw", "zlib"), "planarconfig": planar}
    tifffile.imwrite(tmp_path / "x.tiff", stored, photometric="rgb", **form, **blocks)
    assert_loads(tmp_path / "x.tiff", stack)


@pytest.mark.parametrize("bits", [2, 4, 10, 12, 14])
def test_tiff_of_packed_samples(tmp_path, bits):
    page = (items((9, 13)) % 2**bits).astype("uint8" if bits < 8 else "uint16")
    tifffile.imwrite(tmp_path / "x.tif", page, bitspersample=bits)
    assert_loads(tmp_path / "x.tif", page)


def test_tiff_with_jpeg_inside_and_with_a_thumbnail(tmp_path):
    photo = np.uint8(np.indices((48, 64, 3)).sum(0) * 2)
    with tifffile.TiffWriter(tmp_path / "x.tif") as file:
        file.write(photo, photometric="rgb", compression="jpeg", tile=(32, 32))
        file.write(photo[::4, ::4], photometric="rgb", subfiletype=1)
    np.testing.assert_allclose(tc.asnumpy(tc.load(tmp_path / "x.tif")), tifffile.imread(tmp_path / "x.tif"), atol=2)


@pytest.mark.parametrize("truncate", [False, True])
def test_imagej_stacks(tmp_path, truncate):
    stack = items((3, 2, 10, 11))
    tifffile.imwrite(tmp_path / "x.tif", stack, imagej=True, truncate=truncate, byteorder=">", metadata={"axes": "ZCYX"})
    with pytest.warns(tc.TileclWarning, match="3 slices x 2 channels"):
        assert_loads(tmp_path / "x.tif", stack.reshape(6, 10, 11))


@pytest.mark.parametrize("form", [{}, {"compression": "zlib", "rowsperstrip": 301}, {"tile": (64, 64)}])
def test_tiff_streams_through_less_memory_than_it_has(tmp_path, form):
    stack = items((9, 301, 403))
    tifffile.imwrite(tmp_path / "x.tif", stack, **form)
    with tc.Context(limits="memory=1MiB"):
        tc.save(tmp_path / "y.tif", tc.load(tmp_path / "x.tif"))
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "y.tif"), stack, strict=True)


@pytest.mark.parametrize("dtype", TYPES)
def test_tifffile_reads_what_is_saved(tmp_path, dtype):
    for shape in (5, 11), (5, 11, 2), (5, 11, 3), (2, 5, 11), (2, 5, 11, 4), (2, 5, 11, 6):
        tc.save(tmp_path / "x.tif", image := items(shape, dtype))
        np.testing.assert_array_equal(tifffile.imread(tmp_path / "x.tif"), image, strict=True)
        assert_loads(tmp_path / "x.tif", image)


@pytest.mark.parametrize("ending", ["png", "tif"])
def test_the_range_of_an_image(tmp_path, ending):
    tc.save(tmp_path / f"x.{ending}", np.uint16([[0, 100, 120], [180, 200, 900]]), range=(100, 200))
    np.testing.assert_array_equal(Image.open(tmp_path / f"x.{ending}"), [[0, 0, 51], [204, 255, 255]])
    with pytest.raises(ValueError, match="low below high"):
        tc.save(tmp_path / f"x.{ending}", np.ones((2, 2)), range=(1, 1))


def test_faulty_tiffs_are_refused(tmp_path):
    path = tmp_path / "x.tif"
    for form in {}, {"compression": "zlib"}:
        tifffile.imwrite(path, items((5, 30, 30)), **form)
        whole = path.read_bytes()
        for length in 3, 100, len(whole) // 2, len(whole) - 200:
            path.write_bytes(whole[:length])
            assert_refused(path, "truncated|damaged")
    path.write_bytes(whole[:400] + bytes(50) + whole[450:])
    assert_refused(path, "damaged")
    tifffile.imwrite(path, items((30, 30)), compression="zlib", rowsperstrip=2**20)
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(2**23)
    assert_refused(path, "cannot hold")
    tifffile.imwrite(path, items((5, 5)))
    tifffile.imwrite(path, items((5, 6)), append=True)
    assert_refused(path, r"page 2 is uint16 of shape \(5, 6\)")


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("form", [{}, {"progressive": True, "subsampling": 0, "icc_profile": bytes(70000)}])
def test_jpegs_are_those_of_pillow(tmp_path, mode, form):
    for number in range(3):
        photo = np.uint8(np.indices((37, 53, 3)).sum(0) * 2 + number * 20)
        Image.fromarray(photo).convert(mode).save(tmp_path / f"{number}.jpg", **form)
    expected = np.stack([Image.open(tmp_path / f"{number}.jpg") for number in range(3)])
    # Versions of the library may round differently.
    np.testing.assert_allclose(tc.asnumpy(tc.load(tmp_path / "*.jpg")).astype(int), expected, atol=2)
    assert tc.load(tmp_path / "0.jpg").dtype == np.uint8


def test_a_stack_of_images_that_are_larger_than_the_pieces_read(tmp_path):
    for number, photo in enumerate(items((12, 300, 400, 3), "uint8")):
        Image.fromarray(photo).save(tmp_path / f"{number}.jpg")
    alone = np.stack([tc.asnumpy(tc.load(tmp_path / f"{number}.jpg")) for number in range(12)])
    with tc.Context(limits="memory=8MiB"):
        np.testing.assert_array_equal(tc.asnumpy(tc.load(tmp_path / "*.jpg") ^ 1), alone ^ 1, strict=True)


def test_faulty_jpegs_are_refused(tmp_path):
    path = tmp_path / "x.jpeg"
    Image.fromarray(items((64, 64), "uint8")).save(path)
    whole = path.read_bytes()
    size = whole.index(b"\xff\xc0") + 5
    for content, words in (
        (whole[:-500], "truncated"),
        (whole[:-500] + b"\xff\xd9", "premature end"),
        (whole[:size] + b"\xf0\x00\xf0\x00" + whole[size + 4 :], "cannot hold"),
        (b"no image", "Not a JPEG"),
    ):
        path.write_bytes(content)
        assert_refused(path, words)
