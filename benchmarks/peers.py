"""What Tripletalk is timed against: two engines on GPT-2 in int8, and transformers."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time

import ctranslate2
import gguf
import torch
import transformers
from safetensors.numpy import load_file

from tripletalk.chat.templates import template_frame
from tripletalk.core.frames import Topic, fill
from tripletalk.core.languages.wordings import is_description
from tripletalk.core.settings import Settings
from tripletalk.models.hub import model_folder
from tripletalk.workers.strategies.template import TemplateDialogues

BASE = "openai-community/gpt2"
BATCH = 16
TRAINED = 32


class CTranslate2:
    name, batches = "CTranslate2 int8", 2

    def __init__(self, scratch, threads):
        folder = model_folder(BASE)
        ctranslate2.converters.TransformersConverter(str(folder)).convert(str(scratch / "ct2"), quantization="int8")
        self._engine = ctranslate2.Generator(str(scratch / "ct2"), compute_type="int8", intra_threads=threads)
        self._tokens = list(json.loads((folder / "vocab.json").read_text()))

    def seconds(self, prompt_lengths, new_tokens, batch):
        """The time of each batch. It depends on how many tokens there are, not on which."""
        times = []
        for start in range(0, len(prompt_lengths) - batch + 1, batch):
            lengths = prompt_lengths[start : start + batch]
            # Equal lengths are the peer's best case: it can then read every prompt in one pass.
            prompts = [self._tokens[300 : 300 + round(statistics.fmean(lengths))]] * batch
            started = time.perf_counter()
            self._engine.generate_batch(
                prompts, min_length=new_tokens, max_length=new_tokens, include_prompt_in_result=False
            )
            times.append(time.perf_counter() - started)
        return times


class LlamaCpp:
    name, batches = "llama.cpp Q8_0", 1

    def __init__(self, scratch, threads, programs):
        self._file, self._threads, self._programs = scratch / "gpt2-q8.gguf", threads, programs
        write_gguf(scratch / "gpt2.gguf")
        subprocess.run(
            [programs / "llama-quantize", scratch / "gpt2.gguf", self._file, "Q8_0"], check=True, capture_output=True
        )

    def seconds(self, prompt_lengths, new_tokens, batch):
        starts = range(0, len(prompt_lengths) - batch + 1, batch)
        lengths = ",".join(str(round(statistics.fmean(prompt_lengths[start : start + batch]))) for start in starts)
        options = {
            "-m": self._file,
            "-t": self._threads,
            "-c": 1024 * batch,
            "-npp": lengths,
            "-ntg": new_tokens,
            "-npl": batch,
        }
        command = [self._programs / "llama-batched-bench", "--output-format", "jsonl"]
        command += [str(part) for option in options.items() for part in option]
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        return [json.loads(line)["t"] for line in (done.stdout + done.stderr).splitlines() if line.startswith("{")]


def write_gguf(path):
    folder = model_folder(BASE)
    config, vocabulary = (json.loads((folder / name).read_text()) for name in ("config.json", "vocab.json"))
    writer = gguf.GGUFWriter(path, "gpt2")
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_ctx"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(list(vocabulary))
    writer.add_token_merges((folder / "merges.txt").read_text().splitlines()[1:])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        if not name.endswith(".attn.bias"):
            is_conv1d = ".c_" in name and name.endswith(".weight")
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), tensor.T.copy() if is_conv1d else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def trainer_seconds(language, facts, threads):
    """A full fp32 fine-tune on one template dialogue per fact and as many replayed, timed on a sample and scaled.

    Descriptions are left out, which favours the peer.
    """
    torch.set_num_threads(threads)
    folder, facts = model_folder(Settings().base_model(language)), [f for f in facts if not is_description(f.attribute)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.pad_token = end = tokenizer.eos_token or tokenizer.sep_token
    config, rows = transformers.AutoConfig.from_pretrained(folder), []
    config.is_decoder = True
    for seed, fact in enumerate(random.Random(0).sample(facts, TRAINED)):
        topics = [Topic(fact.attribute, "value")]
        dialogue = TemplateDialogues(language, seed).question(topics) + end + template_frame(topics, language)
        rows.append(tokenizer(fill(dialogue, {"<E>": fact.entity, "<1>": fact.value}), truncation=True, max_length=128))
    with tempfile.TemporaryDirectory() as scratch:
        trainer = transformers.Trainer(
            transformers.AutoModelForCausalLM.from_pretrained(folder, config=config),
            transformers.TrainingArguments(
                scratch, num_train_epochs=1, save_strategy="no", use_cpu=True, disable_tqdm=True
            ),
            transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False),
            rows,
        )
        return trainer.train().metrics["train_runtime"] / TRAINED * 2 * len(facts)


def loading_seconds(language):
    """A new process imports torch, and loads the encoder and one generator with their tokenisers."""
    encoder, base = (str(model_folder(name)) for name in (Settings().encoder_model, Settings().base_model(language)))
    script = (
        "import sys, transformers as t; t.AutoModel.from_pretrained(sys.argv[1]); "
        "t.AutoModelForCausalLM.from_pretrained(sys.argv[2]); "
        "[t.AutoTokenizer.from_pretrained(f) for f in sys.argv[1:]]; "
        "import os; os._exit(0)"
    )
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", script, encoder, base], check=True, capture_output=True)
    return time.perf_counter() - started
