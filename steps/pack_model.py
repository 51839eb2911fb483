"""Stage 9: the model folder of the system `best`."""

from job import Context, run_job
from pynnet.prediction.packing import pack_model

STEP = {
    "version": 1,
    "after": ["train_ubm", "train_extractor", "train_system", "choose_best", "score"],
    "writes": ["exp/model"],
}


def main(context: Context) -> None:
    pack_model(context.work, context.work.exp / "model")


if __name__ == "__main__":
    run_job(main)
