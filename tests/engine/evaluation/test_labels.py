import os
import unicodedata

import pytest

from support.labelled import classes_of
from whyalike.engine.evaluation.labels import Labelled, label_folder
from whyalike.engine.evaluation.protocols import (
    fitting_protocol,
    own_protocol,
    sampled,
    split_protocol,
)
from whyalike.engine.runtime.errors import WhyalikeError


def make_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def names_by_file(labelled):
    return {
        os.path.relpath(path, labelled.folder).replace(os.sep, "/"): label.name
        for path, label in labelled.labels.items()
    }


def file_names(labelled, files):
    return {os.path.basename(labelled.paths[file]) for file in files}


def test_the_class_is_the_first_sub_folder(tmp_path):
    make_files(tmp_path, "a/1.jpg", "a/2019/2.JPG", "b c/3.mp4", "loose.jpg", "a/x.txt", ".x/4.jpg")
    labelled = label_folder(tmp_path)
    assert names_by_file(labelled) == {"a/1.jpg": "a", "a/2019/2.JPG": "a", "b c/3.mp4": "b c"}
    assert labelled.left_out == 1


@pytest.mark.parametrize(
    ("rule", "together", "apart"),
    [
        ("flowers17", ["image_0001.jpg", "jpg/image_0080.jpg"], "image_0081.jpg"),
        ("ukbench", ["ukbench00004.jpg", "UKBENCH00007.JPG"], "ukbench00003.jpg"),
        ("holidays", ["100100.jpg", "100112.jpg"], "100200.jpg"),
        ("ucf", ["v_Golf_g01_c01.avi", "v_Golf_g02_c04.avi"], "v_Golf_Swing_g01_c01.avi"),
    ],
)
def test_file_name_rules(tmp_path, rule, together, apart):
    names = names_by_file(label_folder(make_files(tmp_path, *together, apart, "map.png"), rule))
    assert names[together[0]] == names[together[1]] != names[apart]
    assert "map.png" not in names


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        (["notes.txt"], (), "no pictures or videos"),
        (["1.jpg", "2.jpg"], (), "no sub-folders"),
        (["cats/1.jpg", "cats/2.jpg"], (), "only the class 'cats'"),
        (["1.jpg"], ("ukbench",), "such as ukbench00000.jpg"),
        (["1.jpg"], ("flowers",), "neither a CSV file nor folders, flowers17"),
        (["a/1.jpg", "b/2.jpg"], ("folders", "kind"), "--column needs a CSV"),
    ],
)
def test_unusable_labels_name_their_cause(tmp_path, files, arguments, message):
    with pytest.raises(WhyalikeError, match=message):
        label_folder(make_files(tmp_path, *files), *arguments)


PLAIN = "path,colour,kind\na/1.jpg,Red,hat\na/café.jpg,Red,bag\n2.jpg,Navy Blue,hat\n"


def from_csv(tmp_path, content, column="colour"):
    folder = make_files(tmp_path / "shop", "a/1.jpg", "a/café.jpg", "2.jpg", "3.jpg")
    table = tmp_path / "labels.csv"
    table.write_bytes(content if isinstance(content, bytes) else content.encode())
    return names_by_file(label_folder(folder, str(table), column))


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ",,\n,,,,\n\n"),
        PLAIN.replace("/", "\\"),
        PLAIN.replace("a/", "./a/"),
        PLAIN.replace("a/", "shop/a/"),
        PLAIN.replace("path", "File Name"),
        PLAIN.replace("Red,bag", '"RED","bag; big, with ""strap""\nand zip"'),
        PLAIN.upper(),
        PLAIN.replace("Red,bag", "\uff32ed.,bag"),
        unicodedata.normalize("NFD", PLAIN),
        "\ufeff" + PLAIN,
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Stock, spring;;\n\n" + PLAIN.replace(",", ";"),
        "Photo,spring 2024\n" + PLAIN,
        "".join(f",{line}\n" for line in PLAIN.splitlines()),
        PLAIN + PLAIN,
        PLAIN + "3.jpg,,hat\nChecked in May\n",
        PLAIN + "3.jpg,#N/A,hat\n",
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, content):
    expected = {"a/1.jpg": "red", "a/café.jpg": "red", "2.jpg": "navy blue"}
    assert from_csv(tmp_path, content) == expected


@pytest.mark.parametrize("header", ["kind,path", "label,path,note"])
def test_an_obvious_label_column_needs_no_name(tmp_path, header):
    content = f"{header}\nhat,2.jpg\nbag,{tmp_path / 'shop/3.jpg'}\n"
    assert from_csv(tmp_path, content, None) == {"2.jpg": "hat", "3.jpg": "bag"}


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (PLAIN, None, "with --column: 'colour', 'kind'"),
        (PLAIN, "size", "no column 'size', only 'colour', 'kind'"),
        (PLAIN.replace("kind", "Colour"), "colour", "more than one column called 'colour'"),
        (PLAIN.partition("\n")[2], "colour", "no header row"),
        ("", "colour", "no header row"),
        ("path,colour\n", "colour", "labels no picture"),
        (PLAIN + "9.jpg,Red\n8.jpg,Red", "colour", r"line 5: '9.jpg' names no .*2 such lines"),
        (PLAIN + "2.jpg,Red,hat\n", "colour", "line 5 labels '2.jpg' as 'red'"),
        (PLAIN + "3.jpg,Red, dark,hat\n", "colour", "line 5 has more cells"),
        (PLAIN.replace("Red,bag", '"Red,bag'), "colour", "line 3 is not valid CSV"),
        (PLAIN.encode("utf-16"), "colour", "CSV UTF-8"),
        (PLAIN.replace("é", "e").encode("utf-16-le"), "colour", "CSV UTF-8"),
        (PLAIN.encode("cp1252"), "colour", "CSV UTF-8"),
    ],
)
def test_a_faulty_csv_is_refused_with_its_cause(tmp_path, content, column, message):
    with pytest.raises(WhyalikeError, match=message):
        from_csv(tmp_path, content, column)


def test_holidays_queries_with_first_pictures_only(tmp_path):
    make_files(tmp_path, "100000.jpg", "100001.jpg", "100002.jpg", "100100.jpg", "100101.jpg")
    labelled = label_folder(tmp_path, "holidays")
    queries, searched = own_protocol(labelled)
    assert file_names(labelled, queries) == {"100000.jpg", "100100.jpg"}
    assert len(searched) == 5
    assert file_names(labelled, fitting_protocol(labelled).queries) == {"100001.jpg", "100002.jpg"}


def test_a_picture_alone_in_its_class_is_searched_but_is_no_query():
    queries, searched = own_protocol(Labelled.of("/set", classes_of([3, 1]), 0))
    assert (len(queries), len(searched)) == (3, 4)


def test_the_split_halves_each_class_and_tuning_never_sees_its_queries():
    labelled = Labelled.of("/set", classes_of([80, 10, 5]), 0)
    queries, searched = split_protocol(labelled)
    names = [labelled.class_names[number] for number in labelled.classes[queries]]
    assert [names.count(f"class {number}") for number in range(3)] == [40, 5, 2]
    assert sorted([*queries, *searched]) == list(range(95))
    assert not set(queries) & set(fitting_protocol(labelled).searched)


def test_the_split_keeps_clips_of_one_source_together(tmp_path):
    names = [f"v_{a}_g0{g}_c0{c}.avi" for a in "AB" for g in range(4) for c in range(3)]
    labelled = label_folder(make_files(tmp_path, *names), "ucf")
    queries, searched = split_protocol(labelled)
    assert len(queries) == len(searched) == 12
    assert not set(labelled.sources[queries]) & set(labelled.sources[searched])


@pytest.mark.parametrize(
    ("protocol", "sizes"), [(own_protocol, [1, 1]), (fitting_protocol, [2, 2, 2])]
)
def test_too_few_pictures_are_refused(protocol, sizes):
    with pytest.raises(WhyalikeError, match="Too few labelled pictures"):
        protocol(Labelled.of("/set", classes_of(sizes), 0))


@pytest.mark.parametrize("sizes", [[4] * 500, [1000, 1000]])
def test_a_sample_keeps_answers_for_its_queries(sizes):
    labelled = Labelled.of("/set", classes_of(sizes), 0)
    queries, searched = sampled(labelled, fitting_protocol(labelled), 100)
    assert len(queries) == len(searched) == 100
    assert len(set(labelled.classes[searched])) >= 2
