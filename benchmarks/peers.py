"""The engines that Tripletalk is timed against, on GPT-2 in int8."""

import json
import statistics
import subprocess
import time

import ctranslate2
import gguf
from safetensors.numpy import load_file

from tripletalk.models.hub import model_folder

BASE = "openai-community/gpt2"
BATCH = 16


class CTranslate2:
    name = "CTranslate2 int8"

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
    name = "llama.cpp Q8_0"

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
