"""Nkululeko on the sets of a work folder: its accuracy and time, with each of a few set-ups.

Usage: against_nkululeko.py WORK FOLDER PYTHON [SET-UP...]; PYTHON is that of its own environment.
It learns from train; its set-up is chosen on dev, for each trait; and ours scores its answers.
"""

import configparser
import csv
import sys
from functools import partial
from pathlib import Path

import numpy as np

from processes import measure, once
from pyfeat.corpus.traits import Trait, subsets
from pynnet.recipe.work import Work
from pynnet.scoring.metrics import metric_of, metrics, restricted, selection_error
from pynnet.scoring.summary import score_text
from pynnet.text_tables import markdown

FEATURES = {
    "egemaps": {"type": "['os']", "set": "eGeMAPSv02"},
    "compare": {"type": "['os']", "set": "ComParE_2016"},
    "whisper-tiny": {"type": "['whisper-tiny']"},
}
COSTS = (1, 10)  # of its support vector machines
PARTS = {"train": ["train"], "test": ["dev", "test"]}  # one extraction serves dev and test
# Its own steps, once for all traits, since its command would extract the features for each.
DRIVER = """
import configparser, json, sys
import numpy as np
from nkululeko.experiment import Experiment
from nkululeko.modelrunner import Modelrunner

config = configparser.ConfigParser()
config.read(sys.argv[1])
experiment = Experiment(config)
experiment.set_module("nkululeko")
experiment.load_datasets()
experiment.fill_train_and_tests()
experiment.extract_feats()
train, test = experiment.df_train, experiment.df_test
answers = {"utts": test["utt"].to_numpy(str)}
for trait, is_class in json.loads(sys.argv[2]).items():
    for cost in json.loads(sys.argv[3]):
        config["DATA"]["target"] = f"y_{trait}"
        config["EXP"]["type"] = "classification" if is_class else "regression"
        config["MODEL"].update(type="svm" if is_class else "svr", C_val=str(cost))
        model = Modelrunner(train, test, experiment.feats_train, experiment.feats_test, 0).model
        model.train()
        answers[f"{trait} {cost}"] = model.clf.predict(experiment.feats_test.to_numpy())
np.savez(sys.argv[4], **answers)
"""


def write_tables(work: Work, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for table, names in PARTS.items():
        with (folder / f"{table}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["file", "utt", "speaker", "label", *(f"y_{k}" for k in work.traits)])
            for name in names:
                examples = work.examples(name)
                truths = np.array([examples.truth(trait) for trait in work.traits.values()]).T
                for utt, row in zip(examples.utts, truths.tolist(), strict=True):
                    source, speaker = work.sets[name].clip(utt).source, examples.speakers[utt]
                    writer.writerow([source, f"u{utt}", f"s{speaker}", f"c{row[0]:g}", *row])


def write_settings(folder: Path, name: str) -> Path:
    config = configparser.ConfigParser()
    config["EXP"] = {"root": f"{folder}/", "name": name}
    config["DATA"] = {"databases": str(list(PARTS)), "target": "label"}
    for table in PARTS:
        config["DATA"][table] = str(folder / f"{table}.csv")
        config["DATA"].update({f"{table}.type": "csv", f"{table}.split_strategy": table})
    config["FEATS"] = FEATURES[name] | {"scale": "standard"}
    config["MODEL"] = {"type": "svm", "save": "False"}
    with (path := folder / f"{name}.ini").open("w") as file:
        config.write(file)
    return path


def estimates(answers: Path, trait: Trait, cost: int, utts: list[str]) -> np.ndarray:
    with np.load(answers) as arrays:
        found = dict(zip(arrays["utts"], arrays[f"{trait.name} {cost}"], strict=True))
    values = np.array([found[f"u{utt}"] for utt in utts], float)
    return np.eye(len(trait.classes))[values.astype(int)] if trait.classes else values


def main() -> None:
    work, folder, python = Work(Path(sys.argv[1])), Path(sys.argv[2]).absolute(), sys.argv[3]
    write_tables(work, folder)
    kinds = str({name: int(bool(t.classes)) for name, t in work.traits.items()}).replace("'", '"')
    answers, seconds = {name: folder / f"{name}.npz" for name in sys.argv[4:] or FEATURES}, {}
    for name, path in answers.items():
        command = python, "-c", DRIVER, write_settings(folder, name), kinds, list(COSTS), path
        run = partial(measure, command, folder / f"{name}.log", {"PYTHONPATH": ""})
        seconds[name] = once(folder / name, run).seconds
    dev, test = work.examples("dev"), work.examples("test")
    minors = np.isin(test.utts, list(subsets(test.labels)["minors"]))
    rows = [["trait", "chosen on dev", "its seconds", "test: all", "test: minors"]]
    for trait in work.traits.values():
        errors = {
            (name, cost): selection_error(
                trait, estimates(path, trait, cost, list(dev.utts)), dev.truth(trait)
            )
            for name, path in answers.items()
            for cost in COSTS
        }
        name, cost = min(errors, key=lambda key: errors[key])
        key, found = metric_of(trait), answers[name]
        metric = metrics(trait, estimates(found, trait, cost, list(test.utts)), test.truth(trait))
        scores = (score_text(key, m[key].value()) for m in (metric, restricted(metric, minors)))
        rows.append([f"{trait.name} {key}", f"{name}, C={cost}", f"{seconds[name]:.0f}", *scores])
    print(markdown(rows), ", ".join(f"{name}: {s:.0f} s" for name, s in seconds.items()), sep="\n")


if __name__ == "__main__":
    main()
