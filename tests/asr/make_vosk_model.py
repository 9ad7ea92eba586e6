"""Trains the toy Vosk model in vosk_model/: two dozen words in one voice, enough to run the real library.

Usage: make_vosk_model.py VOICE.onnx
Needs what make_recordings.py needs, scikit-learn, and Kaldi's programs on the PATH (conda-forge has them).
Gaussian models align random sentences; a small network learns their states and is written as an nnet3 model.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import soundfile
from make_recordings import RATE, speak
from piper import PiperVoice
from sklearn.neural_network import MLPClassifier

MODEL = Path(__file__).resolve().parent / "vosk_model"
TEXT = "hey robot take the apple no i mean orange from fridge and close dishwasher yes turn on off light"
WORDS = sorted(TEXT.split())
PHRASES = [
    *WORDS,
    "the apple",
    "the orange",
    "the light",
    "from the fridge",
    "take the",
    "turn on the",
    "i mean",
]
PHRASES += ["and close the dishwasher", "hey robot,", "no,"]
SENTENCES = 400
OFFSETS = (-6, -3, 0, 3, 6)  # the frames that the network sees
FEATURES = "--sample-frequency=16000\n--use-energy=false\n--dither=0\n--energy-floor=1\n--high-freq=-400\n"
DECODING = "--frame-subsampling-factor=3\n--acoustic-scale=1\n--beam=20\n--lattice-beam=8\n"
DECODING += "--endpoint.silence-phones=1\n"

# Each word has phones of its own, so no pronunciations are needed. Phone 1 is silence.
SPELLING, PLACES = {}, {1: "nonword"}
for _word in WORDS:
    _count = max(2, len(_word))
    SPELLING[_word] = range(len(PLACES) + 1, len(PLACES) + 1 + _count)
    PLACES |= zip(SPELLING[_word], ["begin", *["internal"] * (_count - 2), "end"], strict=True)
IDS = {word: number for number, word in enumerate(["<eps>", *WORDS, "[unk]"])}


def run(command):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


def write(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def record(voice):
    rng, said = np.random.default_rng(0), []
    for number in range(SENTENCES):
        text = " ".join(rng.choice(PHRASES, rng.integers(1, 5)))
        samples = np.pad(speak(voice, text + ".", rng.uniform(0.9, 1.15)), rng.integers(1000, 6000))
        noise = rng.normal(0, 10 ** rng.uniform(-5, -2.5), len(samples)) * (number % 4 > 0)
        soundfile.write(f"{number:03}.wav", samples * rng.uniform(0.4, 1.2) + noise, RATE)
        said.append(f"{number:03} " + " ".join(str(IDS[word.strip(",")]) for word in text.split()))
    write("text", said)
    write("wav.scp", (f"{number:03} {number:03}.wav" for number in range(SENTENCES)))
    write(MODEL / "conf/mfcc.conf", FEATURES.split())
    run(f"compute-mfcc-feats --config={MODEL}/conf/mfcc.conf scp:wav.scp ark,t:features")


def describe_words():
    arcs, state = ["0 0 1 0 0.7"], 0
    for word, phones in SPELLING.items():
        states = [0, *range(state + 1, (state := state + len(phones) - 1) + 1), 0]
        arcs += [
            f"{states[n]} {states[n + 1]} {phone} {0 if n else IDS[word]}" for n, phone in enumerate(phones)
        ]
    write("L.txt", [*arcs, "0"])
    run("fstcompile L.txt | fstarcsort --sort_type=olabel > L.fst")
    state = "<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State>"
    write(
        "topo",
        [
            "<Topology> <TopologyEntry> <ForPhones>",
            *PLACES,
            "</ForPhones>",
            state,
            "</TopologyEntry> </Topology>",
        ],
    )


def align():
    deltas = (
        "'ark:add-deltas ark:features ark:- | subsample-feats --n=3 ark:- ark:- |'"  # Vosk's step is 30 ms
    )
    run(f"gmm-init-mono --train-feats={deltas} topo 39 gmm tree")
    run("compile-train-graphs tree gmm L.fst ark:text ark:graphs")
    run(f"align-equal-compiled ark:graphs {deltas} ark:alignments")
    for step in range(16):
        run(f"gmm-acc-stats-ali gmm {deltas} ark:alignments stats")
        run(f"gmm-est --mix-up={90 + 15 * step} gmm stats gmm")
        run(f"gmm-align-compiled --acoustic-scale=0.1 gmm ark:graphs {deltas} ark:alignments")
    lines = run("ali-to-pdf gmm ark:alignments ark,t:-").splitlines()
    return {name: list(map(int, states)) for name, *states in map(str.split, lines)}


def train_network(alignments):
    inputs, targets = [], []
    for entry in Path("features").read_text().split("]")[:-1]:
        name, numbers = entry.split("[")
        frames = np.array(numbers.split(), float).reshape(-1, 13)
        if name.strip() in alignments:
            rows = np.arange(0, len(frames), 3)
            inputs.append(
                np.hstack([frames[np.clip(rows + offset, 0, len(frames) - 1)] for offset in OFFSETS])
            )
            targets += alignments[name.strip()]
    inputs = np.vstack(inputs)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    network = MLPClassifier([96], alpha=0.01, max_iter=60, random_state=0).fit(
        (inputs - mean) / spread, targets
    )
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    layers = {
        "first": np.vstack([first / spread[:, None], first_bias - (mean / spread) @ first]).T,
        "second": np.vstack(
            [second, second_bias - np.log(np.bincount(targets))]
        ).T,  # likelihoods, not posteriors
    }
    for name, matrix in layers.items():
        write(name, ["[", *(" ".join(map(str, row)) for row in matrix), "]"])
    spliced = ", ".join(f"Offset(input, {offset})" for offset in OFFSETS)
    write(
        "network.config",
        [
            "input-node name=input dim=13",
            "component name=first type=FixedAffineComponent matrix=first",
            f"component-node name=first component=first input=Append({spliced})",
            "component name=relu type=RectifiedLinearComponent dim=96",
            "component-node name=relu component=relu input=first",
            "component name=second type=FixedAffineComponent matrix=second",
            "component-node name=second component=second input=relu",
            f"component name=scaled type=LogSoftmaxComponent dim={second.shape[1]}",
            "component-node name=scaled component=scaled input=second",
            "output-node name=output input=scaled",
        ],
    )
    (MODEL / "am").mkdir()
    run(f"nnet3-init network.config network && nnet3-am-init gmm network {MODEL}/am/final.mdl")
    write(MODEL / "conf/model.conf", DECODING.split())


def make_graph():
    """Sounds and sentences stay apart, as in Vosk's small models, so that a grammar can be given."""
    graph = MODEL / "graph"
    write(graph / "words.txt", (f"{word} {number}" for word, number in IDS.items()))
    write(graph / "phones/word_boundary.int", (f"{phone} {place}" for phone, place in PLACES.items()))
    write("G.txt", [*(f"0 0 {IDS[word]} {IDS[word]} 5" for word in WORDS), "0"])
    run(f"fstcompile G.txt | fstarcsort > {graph}/Gr.fst")
    run("fstcomposecontext --context-size=1 --central-position=0 labels L.fst | fstarcsort > CL.fst")
    run("make-h-transducer labels tree gmm > H.fst")
    write(graph / "disambig_tid.int", [])
    run("fsttablecompose H.fst CL.fst | add-self-loops gmm | fstarcsort --sort_type=olabel > HCLr.fst")
    shutil.move("HCLr.fst", graph / "HCLr.fst")


if __name__ == "__main__":
    piper = PiperVoice.load(sys.argv[1])
    shutil.rmtree(MODEL, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        record(piper)
        describe_words()
        train_network(align())
        make_graph()
