from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hpcswarm import InputError
from hpcswarm.tables import read_columns

NAMES = ("x", "y", "heading")
ROWS = [[1.5, -2.25, 0.5], [30, 4, -0.125]]


def read(text):
    Path("t.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return np.column_stack(list(read_columns(Path("t.txt"), NAMES).values()))


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2.25 0.5\n30 4 -0.125",
        "  1.5\t-2.25\t0.5\r\n\r\n3e1\t+4\t-.125\r\n",
        "1.5 \t -2.25 0.5\r30\t4 −0.125\r",
        "1.5, -2.25, 0.5\n30, 4, -0.125\n",
        "15e-1, -225e-2, 0.5\n30, 4, -0.125\n",
        "1.5\t\t-2.25\t0.5\n30\t\t4\t\t-0.125\n",
        "# format: x y heading mass\n1.5 -2.25 0.5 9\n30 4 -0.125 9\n",
        "x y heading\n# x and y in metres\n1.5 -2.25 0.5\n30 4 -0.125\n",
        "# x and y in metres\n1.5 -2.25 0.5\n30 4 -0.125\n",
        "seed 1 step 200 agents 2\n1.5 -2.25 0.5\n30 4 -0.125\n",
        "x y heading deg\n1.5 -2.25 28.6478897565\n30 4 -7.16197243914\n",
        "a;b;c;d;x;y;heading\np;q;r;s;1.5;-2.25;0.5\np;q;r;s;30;4;-0.125\n",
        "1,5;-2,25;0,5\n30;4;-0,125\n",
        "1,5 -2,25 0,5\n30 4 -0,125\n",
        '"1,5","-2,25","0,5"\n30,4,"-0,125"\n',
        "\ufeffX,Y,Heading\n1.5,-2.25,0.5\n,,\n30,4,-0.125\n",
        "heading;id;y;x\n0.5;a;-2.25;1.5\n-0.125;b;4;30\n",
        "# heading y x\n0.5 -2.25 1.5 # first\n% note\n-0.125 4 30\n",
        "# heading, y, x\n0.5 -2.25 1.5\n-0.125 4 30\n",
        "Flock of 2 birds, 4 May 2026\n\nx,y,theta\n1.5,-2.25,0.5\n30,4,-0.125\n",
        "Run 7 of 12 with seed 3\n1.5 -2.25 0.5\n30 4 -0.125\n",
        "1.5 -2.25 0.5 10\n30 4 -0.125 12\n",
        "1.5,-2.25,0.5,grey\n30,4,-0.125,\n",
        ",x,y,heading\n0,1.5,-2.25,0.5\n1,30,4,-0.125\n",
        "name,note,x,y,heading\nal,a b,1.5,-2.25,0.5\nbo,,30,4,-0.125\n",
        "pos_x (m) pos_y (m) heading [rad]\n1.5 -2.25 0.5\n30 4 -0.125\n",
        "x,y,heading (deg)\n1.5,-2.25,28.6478897565\n30,4,-7.16197243914\n",
        "x,y,heading\nm,m,degrees\n1.5,-2.25,28.6478897565\n30,4,-7.16197243914\n",
        "x,y,heading\n1.5,-2.25,0.5\nx,y,heading\n30,4,-0.125\n",
        "Vögel\nx,y,heading\n1.5,-2.25,0.5\n30,4,-0.125\n".encode("cp1252"),
    ],
)
def test_tables_as_people_save_them(text):
    assert_allclose(read(text), ROWS, rtol=1e-10)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no line has numbers"),
        ("1 2\n3 4\n", "no line has numbers"),
        ("1 2 3\n4 nan 6\n", "line 2: y is 'nan'"),
        ("1 2 3\n4 5\n", "line 2: heading is missing"),
        ("1 2\n4 5 6\n", "line 1: heading is missing"),
        ("1,,3\n4,5,6\n", "line 1: y is missing"),
        ("1 2 o.5\n4 5 6\n", "line 1: heading is 'o.5'"),
        ("x,y,heading\nNA,NA,NA\n4,5,6\n", "line 2: x is 'NA'"),
        ("x,y,heading\n#N/A,2,3\n4,5,6\n", "line 2: x is '#N/A'"),
        ("x,y,z\n1,2,3\n", "named heading"),
        ("x,y,x,heading\n1,2,3,4\n", "one column named x"),
        ("id,east,north,course\n7,1,2,3\n9,1,2,3\n", "unknown column names"),
        ("0 1.5 2.5 0.1\n1 3.5 4.5 0.2\n", "number the rows"),
        ("x,y,heading\n1,5,2,5,0,1\n", "line 2"),
        ("x y heading\n7 1.5 2.5 0.1\n9 3.5 4.5 0.2\n", "give each column one name"),
        ("1,200\t2\t0.5\n", "none for thousands"),
        ('900,0,0\n"1,200",5,0\n', "line 2: '1,200' may be read in two ways"),
        ("# bird east north bearing\n7 10 20 0.5\n", "unknown column names"),
        ("x y heading\n# m m deg\n1 2 90\n", "line 2 speaks of degrees"),
        ("# heading then x and y\n1 2 3\n", "line 1"),
        ("# format: x y heading\n10 20 0.5 9\n", "give each column one name"),
        ("1\t2\t3\t4\n5\t\t7\t8\n", "line 2: y is missing"),
        ("1 2 3".encode("utf-16"), "UTF-8"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_a_long_table_is_read_across_batches_and_after_any_gaps():
    rows = [f"{k},a,{k / 8},{-k}" if k > 1500 else f"{k},a,," for k in range(9000)]
    Path("t.txt").write_text("\n".join(["frame,id,x,y", *rows, "9000,a,1,two"]))
    options = {"optional": ["frame"], "labels": ["id"], "gaps": ["x", "y"]}
    with pytest.raises(InputError, match="line 9002: y is 'two'"):
        read_columns(Path("t.txt"), ("id", "x", "y"), **options)
    Path("t.txt").write_text("\n".join(["frame,id,x,y", *rows]))
    found, frames = read_columns(Path("t.txt"), ("id", "x", "y"), **options), np.arange(9000)
    assert_allclose(found["x"], np.where(frames > 1500, frames / 8, np.nan))


def test_optional_columns_need_a_header_only_if_there_may_be_some():
    Path("t.txt").write_text("1 2 3\n")
    assert list(read_columns(Path("t.txt"), NAMES, optional=["z"])) == list(NAMES)
    with pytest.raises(InputError, match="needs a header"):
        read_columns(Path("t.txt"), NAMES[:2], optional=["z"])
