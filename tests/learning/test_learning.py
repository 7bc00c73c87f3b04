import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from hpcswarm.errors import InputError
from hpcswarm.learning import Learner, Network, shuffled


def random_layers(sizes, seed=0):
    rng = np.random.default_rng(seed)
    weights = [rng.normal(size=shape) / shape[0] ** 0.5 for shape in pairwise(sizes)]
    return weights, [rng.normal(size=size) for size in sizes[1:]]


@pytest.mark.parametrize("sizes", [(3, 1), (7, 33, 2), (80, 200, 100, 50, 25, 5)])
def test_forward_pass_matches_matrix_products(sizes):
    weights, biases = random_layers(sizes)
    inputs = expected = np.random.default_rng(1).normal(size=(37, sizes[0]))
    for k, (matrix, bias) in enumerate(zip(weights, biases, strict=True)):
        expected = (np.maximum(expected, 0) if k else expected) @ matrix + bias
    np.testing.assert_allclose(Network.of(weights, biases)(inputs), expected, atol=1e-5)


def test_no_output_depends_on_the_other_samples():
    network = Network.of(*random_layers((9, 21, 3)))
    inputs = np.random.default_rng(1).normal(size=(40, 9))
    assert np.array_equal(network(inputs), [network([row])[0] for row in inputs])


@pytest.mark.slow
def test_another_cpu_gives_the_same_bits_without_scikit_learn(tmp_path):
    network = Network.of(*random_layers((9, 21, 3)))
    network.save(tmp_path / "network.npz")
    script = (
        "import sys; sys.modules['sklearn'] = None\n"
        "import numpy as np; from hpcswarm.learning import Network\n"
        "np.save('out', Network.load('network.npz')(np.arange(180).reshape(20, 9) / 77))"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert np.array_equal(
        np.load(tmp_path / "out.npy"), network(np.arange(180).reshape(20, 9) / 77)
    )


def test_saved_weights_are_plain_arrays(tmp_path):
    weights, biases = random_layers((4, 6, 2))
    Network.of(weights, biases).save(tmp_path / "net", made_by="a test")
    with np.load(tmp_path / "net") as arrays:
        assert np.array_equal(arrays["weights_1"], weights[1].astype(np.float32))
        assert arrays["made_by"] == "a test"
    assert np.array_equal(Network.load(tmp_path / "net").values, Network.of(weights, biases).values)


@pytest.mark.parametrize(
    ("arrays", "complaint"),
    [
        ({"other": [1]}, "weights_0"),
        ({"weights_0": np.ones((2, 3)), "biases_0": np.ones(2)}, "shape"),
        ({"weights_0": [[np.nan]], "biases_0": [0]}, "finite"),
        ({"weights_0": np.array([[None]]), "biases_0": [0]}, "plain arrays"),
    ],
)
def test_other_files_are_refused(tmp_path, arrays, complaint):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=rf"bad\.npz.*{complaint}"):
        Network.load(tmp_path / "bad.npz")


def trained(learner, inputs, targets, epochs):
    for epoch in range(epochs):
        for chunk in shuffled(len(inputs), 1, epoch):
            learner.learn(inputs[chunk], targets[chunk])
    return learner.network


def test_a_classifier_learns_quadrants():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    quadrant = 2 * (points[:, 0] > 0) + (points[:, 1] > 0)
    network = trained(Learner([16], 4, rate=0.01, batch=100), points[:2000], quadrant[:2000], 15)
    assert np.mean(network(points[2000:]).argmax(axis=1) == quadrant[2000:]) > 0.97


def test_a_regression_learns_a_product_and_continues_from_its_weights():
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    product = points.prod(axis=1)
    network = trained(Learner([32], rate=0.01, batch=100), points, product, 20)
    assert np.std(network(points)[:, 0] - product) < 0.1 * product.std()
    continued = trained(Learner([32], rate=1e-9, start=network), points, product, 1)
    np.testing.assert_allclose(continued(points), network(points), atol=1e-5)


def test_an_interrupt_ends_training(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPRegressor._backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Learner([2]).learn(np.ones((4, 2)), np.ones(4))


def test_each_epoch_takes_every_sample_once_in_a_new_order():
    first, second = (np.concatenate(list(shuffled(70_000, 1, epoch))) for epoch in range(2))
    assert np.array_equal(np.sort(first), np.arange(70_000))
    assert np.mean(first == second) < 0.001
