"""Real tokens a second of our fine-tuning beside a stock Trainer: the same model, pairs and batch size."""

import argparse
import tempfile

import torch
import transformers

import parmex_baselines
from measuring import MINILM, alone, processor, seconds
from parmex_baselines.runtime import devices, trainer
from parmex_baselines.system.inputs import as_pairs
from parmex_dataset import catalog

BATCH = 16
CPU = torch.device("cpu")


def time_stock_trainer(system, examples, flags):
    common = {"num_train_epochs": 1, "learning_rate": 2e-5, "per_device_train_batch_size": BATCH, "seed": 0}
    quiet = {"save_strategy": "no", "logging_steps": 10, "report_to": "none", "disable_tqdm": True}
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(folder, use_cpu=True, **common, **quiet, **flags)
        stock = transformers.Trainer(system.model, arguments, train_dataset=examples, processing_class=system.tokenizer)
        stock.remove_callback(transformers.PrinterCallback)
        time, _ = seconds(stock.train)
    return time, stock.state.log_history


def measure(model, steps, flags):
    pairs = as_pairs(catalog.load_pairs("official", "train").sample(steps * BATCH, random_state=0))
    system = parmex_baselines.create("beto", model=model)
    system._start()
    examples = trainer._examples(system.tokenizer, pairs)
    if flags is None:
        schedule = trainer.Schedule(1, 2e-5, BATCH, 0)
        time, log = seconds(trainer.fine_tune, system.model, system.tokenizer, pairs, None, schedule, CPU)
    else:
        time, log = time_stock_trainer(system, examples, flags)
    tokens = sum(len(example["input_ids"]) for example in examples)
    losses = [round(entry["loss"], 3) for entry in log if "loss" in entry]
    return tokens / time, losses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MINILM)
    parser.add_argument("--steps", type=int, default=30)
    options = parser.parse_args()
    print(f"{processor()}; {options.model}")
    grouping = {"train_sampling_strategy": "group_by_length"}
    runs = {"parmex": None, "stock": {}, "stock, grouped by length": grouping}
    if devices.has_native_bf16(CPU):  # emulated, a step takes about a minute
        runs["stock, grouped and bf16"] = grouping | {"bf16": True}
    ours = None
    for name, flags in runs.items():
        (speed, losses), peak = alone(measure, options.model, options.steps, flags)
        ours = ours or speed
        print(
            f"{name}: {speed:.0f} tokens/s, parmex {ours / speed:.2f} times that, {peak:.0f} MB; loss {losses}",
            flush=True,
        )


if __name__ == "__main__":
    main()
