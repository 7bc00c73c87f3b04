from pathlib import Path

import numpy as np
import pytest
import scipy.io
from scipy import sparse

from hpcswarm import InputError
from hpcswarm.futures import read_channel, read_graph, read_transitions, sheets


def saved(text):
    Path("input.txt").write_bytes(text.encode())
    return "input.txt"


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 10 2\n",
        "\ufeffSource;Target;Weight\r\n1;2;0,5\r\n;;\r\n2;10;2\r\n",
        "My own graph of things\n\nweight,type,to,from\n1/2,x,2,1\n2,y,10,2\n",
        "# to from weight\n2 1 0,5\n10 2 2 # the last\n",
        '"u"\t"v"\t"w"\n1.0\t\t2.0\t0.5\n2.0\t10.0\t2\n',
        "```\n1.000e+00 2.000e+00 5.000e-01\n2.000e+00 1.000e+01 2.000e+00\n```\n",
        ",1,2,50%,\n,2,10,2,\n,1,2,0.5,\n",
        "| from | to | weight |\n|---|---|---|\n| 1 | 2 | 0.5 |\n| 2 | 10 | 2 |\n",
    ],
)
def test_an_edge_list_in_any_dress(text):
    graph = read_graph(saved(text), directed=True)
    assert graph.names.tolist() == ["1", "2", "10"]
    assert graph.matrix.toarray().tolist() == [[0, 0.5, 0], [0, 0, 2], [0, 0, 0]]


@pytest.mark.parametrize(
    "text",
    ["u,v\nNew York,Rome\n", "a,b\nstart,end\n", "start,end\nend,b\n", "From,To\na,b\nb,c\n"],
)
def test_names_are_not_taken_for_a_header(text):
    assert read_graph(saved(text), directed=True).matrix.nnz == 2


@pytest.mark.parametrize(
    "text",
    [
        "####\n#S.#\n#.##\n",
        "type octile\nheight 3\nmap\n@@@@\r\n@s.@\r\n\r\n@.@@",
        "####\n#S #\n# ##  \n",
        "  # # # #\n  # S . #\n  # . # #\n",
        "#;#;#;#\n#;S;;#\n#;;#;#\n",
    ],
)
def test_a_map_in_any_dress(text):
    graph = read_graph(saved(text))
    assert graph.cells.tolist() == [[1, 0], [1, 1], [2, 1]]
    assert graph.matrix.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert graph.label(graph.start) == (1, 1)


@pytest.mark.parametrize(
    ("head", "row", "odd"),
    [
        ("# FromNodeId\tToNodeId\n", "{a}\t{b}\n", ""),
        ("A title of mine\nweight,year,to,from\n", "0.{a}1,1999, {a},{b}\n", ""),
        ("source;target;weight\n", "town {a};town {b};{a}.5\n", ""),
        ("", "{a} {b} 1\n", "7 8000.0 1/4 # the last\n"),
        ("", "{a} {b}\n", "-1 +1\n"),
        ("", "{a} {b}\n", f"1 {10**19}\n"),
        ("from,to\n", "n{a},n{b}\n", "from,to\n"),
        ("", "n{a},n{b}\n", '"n1", n9\n'),
        ("", "n{a},n{b}\n", "#x,y\n"),
    ],
)
def test_a_long_list_is_read_like_a_short_one(head, row, odd, monkeypatch):
    path = saved(head + "".join(row.format(a=k, b=k * k % 97) for k in range(500)) + odd)
    with monkeypatch.context() as patch:
        if not odd:
            patch.setattr(sheets, "_plain", lambda *_: pytest.fail("this was read cell by cell"))
        quick = read_graph(path, directed=True)
    monkeypatch.setattr(sheets, "_HEAD", 1000)
    slow = read_graph(path, directed=True)
    assert quick.names.tolist() == slow.names.tolist()
    assert (quick.matrix != slow.matrix).nnz == 0


def test_matrices():
    matrix = np.array([[0, 2.0], [0, 1]])
    np.save("a.npy", matrix)
    sparse.save_npz("a.npz", sparse.coo_array(matrix))
    scipy.io.mmwrite("a.mtx", sparse.coo_array(matrix))
    for name in ("a.npy", "a.npz", "a.mtx"):
        assert (read_graph(name).matrix == matrix).all()


@pytest.mark.parametrize(
    "text",
    [
        "1 0\n0.25 0.75\n",
        "A channel\nzero;one\n1;0\n0,25;0,75\n",
        ",0,1\n0,1.0,0.0\n1,0.25,0.75\n",
        "input,0,1\nsay no,100%,0%\nsay yes,1/4,3/4\n",
    ],
)
def test_a_channel_in_any_dress(text):
    assert read_channel(saved(text)).tolist() == [[1, 0], [0.25, 0.75]]


@pytest.mark.parametrize(
    "text",
    [
        "a go b 0.75\na go a 0.25\nb wait b 1\n",
        "Action,State,Next state,Reward,P\ngo,a,b,9,0.75\ngo,a,a,9,0.25\nwait,b,b,9,1\n",
        "s;a;s';p\na;go;b;0,5\na;go;b;0,25\na;go;a;0,25\nb;wait;b;1\n",
    ],
)
def test_transitions_in_any_dress(text):
    world = read_transitions(saved(text))
    assert (world.graph.names.tolist(), world.actions.tolist()) == (["a", "b"], ["go", "wait"])
    assert world.matrix.toarray().tolist() == [[0.25, 0.75], [0, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_graph, "", "holds no table"),
        (read_graph, "left right\n1 2\n2 3\n", "line 1 is unlike"),
        (read_graph, "a b 1\nb c\nc d\n", "line 1 is unlike"),
        (read_graph, "1,2\n3\n4,5\n", "line 2: target is missing"),
        (read_graph, "1,2,1\n2,3,0,5\n3,4,1\n", "line 2: 4 values"),
        (read_graph, "1 2 1\n2 3 -1\n", "line 2: weight is '-1'"),
        (read_graph, "1;2;0.5\n2;3;1,200\n", "one decimal mark"),
        (read_graph, "from,to,miles\n1,2,3\n", "name the column of numbers weight"),
        (read_graph, "0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n", "4 values in a row"),
        (read_graph, "#..#\n#.#\n", "line 2: 3 cells"),
        (read_graph, "#..#\n#.?#\n#..#\n", r"line 2: '\?'"),
        (read_graph, "S.S\n", "2 starts"),
        (read_channel, "1,0\n0.5\n0,1\n", "line 2: 1 values"),
        (read_channel, "1,0\nhalf,0.5\n", "line 2: a chance is 'half'"),
        (read_channel, ",0.1\n0.1,0.9\n", "line 1: a chance is missing"),
        (read_graph, "1,2\n2,#N/A\n", "line 2: target is missing"),
        pytest.param(read_graph, "1 2 1\n" * 500 + "2 3 -1\n", "line 501: weight", id="long"),
        pytest.param(read_graph, "a,b\n" * 500 + "b,NaN\n", "line 501: target", id="long names"),
        (read_transitions, "a go b\na go a\n", "sum to 2"),
    ],
)
def test_a_doubtful_file_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"input\.txt.*{message}"):
        read(saved(text))
