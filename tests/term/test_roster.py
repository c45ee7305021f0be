import codecs

import pytest

from tests.term.files import CANVAS_HEADER, MOODLE_HEADER, as_csv, moodle_row

CANVAS = [
    [*CANVAS_HEADER, "plain (4567)"],
    ["", "", "", "", "", "Manual Posting"],
    ["    Points Possible", "", "", "", "", "10.00"],
    ["García, José", "101", "S001", "jgarcia", "Sec 1", ""],
    ["Lee, Sam", "102", "S002", "slee", "Sec 1", ""],
    ["Lee, Sam", "103", "S003", "slee2", "Sec 2", ""],
    ["Student, Test", "999", "", "0123456789abcdef" * 2 + "01234567", "Sec 1", ""],
]
ENROLLED = {
    "jgarcia": ("José", "García", None, "101"),
    "slee": ("Sam", "Lee", None, "102"),
    "slee2": ("Sam", "Lee", None, "103"),
}
TEXT = as_csv(CANVAS).decode()
SAVED = {
    "as downloaded": TEXT.encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "windows": TEXT.encode("cp1252"),
    "unicode text": codecs.BOM_UTF16_LE + as_csv(CANVAS, delimiter="\t").decode().encode("utf-16-le"),
    "semicolons": b"sep=;\r\n" + as_csv(CANVAS, delimiter=";"),
    "old mac": TEXT.replace("\r\n", "\r").encode(),
    "title and gaps": as_csv([["Grades, spring"], [], CANVAS[0], [""] * 6, *CANVAS[1:], []]),
    "capitals": as_csv([[title.upper() for title in CANVAS[0]], *CANVAS[1:]]),
    "ids as decimals": TEXT.replace(",101,", ",101.0,").encode(),
    "two sections": as_csv([*CANVAS, [*CANVAS[3][:4], "Lab 2", ""]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_canvas_export_however_it_was_saved(course, form):
    assert "3 students: 3 new" in course.roster(SAVED[form])
    assert course.students() == ENROLLED


def test_moodle_ids_come_from_addresses_and_never_from_participant_numbers(course):
    people = [
        ("Sam Lee", "SLee@a.edu"),
        ("Sam Lee", "slee@b.edu"),
        ("Ann O'Neil", "a.o'neil@a.edu"),
        ("Bo Li", "bo@a.edu"),
    ]
    course.roster([MOODLE_HEADER, *(moodle_row(n, *person) for n, person in enumerate(people, 1))])
    before = course.students()
    assert set(before) == {"slee@a.edu", "slee@b.edu", "a.o_neil@a.edu", "bo"}
    printed = course.roster(
        [MOODLE_HEADER, *(moodle_row(n, *person) for n, person in enumerate(people[::-1], 1))]
    )
    assert "0 new, 0 updated" in printed
    assert course.students() == before


def test_namesakes_with_no_address_are_known_only_within_one_worksheet(course):
    def worksheet(*numbers):
        return [MOODLE_HEADER, *(moodle_row(n, name, "") for n, name in zip(numbers, names, strict=True))]

    names = ["Sam Lee", "Sam Lee", "Bo Li"]
    course.roster(worksheet(1, 2, 3))
    assert "3 students: 0 new" in course.roster(worksheet(1, 2, 3))
    assert course.roster(worksheet(11, 12, 13)).count("cannot be told from a namesake") == 2
    assert set(course.students()) == {"sam_lee_1", "sam_lee_2", "bo_li"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id\nada\n007\n", {"ada": (None,) * 4, "007": (None,) * 4}),
        ("Student ID;Surname;First name\n7,0;Öz;Can\n", {"7": ("Can", "Öz", None, None)}),
        ("Name,E-mail\nAda King,Ada@x.edu\n", {"ada": ("Ada", "King", "Ada@x.edu", None)}),
        ("id,name,lms_user_id\nada,李雷,12\n", {"ada": (None, "李雷", None, "12")}),
    ],
)
def test_plain_lists(course, text, expected):
    course.roster(text.encode())
    assert course.students() == expected


def test_a_reload_updates_details_and_changes_no_id(course):
    course.roster(CANVAS)
    printed = course.roster(
        [
            CANVAS[0],
            ["Ruiz, José", "101", "S001", "jruiz", "1"],
            ["Lee, Sam", "104", "S004", "slee", "1"],
            CANVAS[5],
        ]
    )
    assert "1 new, 1 updated" in printed
    assert "kept with all their marks:\n  slee\n" in printed
    changed = {"jgarcia": ("José", "Ruiz", None, "101"), "S004": ("Sam", "Lee", None, "104")}
    assert course.students() == ENROLLED | changed


def test_lost_zeros_and_letters_do_not_make_a_new_student(course):
    course.roster("id,name\n00123,Łukasz Nowak\n".encode())
    assert "0 new, 0 updated" in course.roster(b"id,name\n123,?ukasz Nowak\n")


def test_students_already_known_to_the_hub_are_joined_by_login(course):
    course.roster(b"id\njgarcia\nslee\n")
    course.roster([MOODLE_HEADER, moodle_row(1, "Sam Lee", "slee@x.edu")])
    assert "1 new, 2 updated" in course.roster(CANVAS)
    assert course.students()["slee"] == ("Sam", "Lee", "slee@x.edu", "102")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id\nada\n../bob\n", "line 3: '../bob' cannot be this student's id"),
        (b"id\n..\n", "cannot be this student's id"),
        (b'id\n"x"";alert(1)//"\n', "cannot be this student's id"),
        (b"id\n" + b"a" * 101, "at most 100 bytes"),
        (b"id,name\nada,Ada\nADA,Bob\n", "line 3: ADA is also the id of Ada"),
        (b"id,name\n1.23457E+11,Ada\n", "rounded an id"),
        (b"id,name\n,Ada\n", "line 2: this student has no id"),
        (b"id,name\nada,King, Ada\n", "more cells than the header"),
        (b'id,name\nada,"Ada\nbob,Bob\n', "line 2: a quotation mark is not closed"),
        (b"id,name\n", "lists no student"),
        (b"colour,size\nred,1\n", "no column headed id"),
        (b"", "is empty"),
        (b"PK\x03\x04....", "CSV UTF-8"),
        (b"id\n\x00\x81\x8d", "CSV UTF-8"),
        (b"id\n" + b"a\n" * 100_001, "limit of 100,000 rows"),
    ],
    ids=range(15),
)
def test_a_bad_list_enrols_nobody(course, data, message):
    printed = course.roster(data, status=1)
    assert "roster.csv" in printed and message in printed
    assert course.students() == {}


def test_markup_in_a_name_stays_text_in_formgraders_marking_page(course):
    import jinja2
    from nbgrader.server_extensions.formgrader.handlers import template_path

    hostile = "<script>alert(1)</script>"
    course.roster([CANVAS[0], [f"{hostile}, <img src=x>", "101", "S1", hostile, "1"]])
    ((student, (first, last, *_)),) = course.students().items()
    assert (student, last) == ("S1", "‹script›alert(1)‹/script›")
    macros = jinja2.Environment(loader=jinja2.FileSystemLoader(template_path))
    nav = macros.get_template("formgrade/formgrade_macros.html.j2").module.nav
    page = nav({"index": 0, "total": 1, "student": student, "first_name": first, "last_name": last})
    assert "alert(1)" in page and "<script>alert" not in page and "<img" not in page
