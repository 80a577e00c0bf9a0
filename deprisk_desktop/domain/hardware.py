"""What a computer offers a language model, and what a model asks of it."""

from dataclasses import dataclass

# Beside the weights: the attention cache, which grows with the model, and the engine's working memory.
CACHE_SHARE = 0.12
WORKING_BYTES = 1e9
# Left to the system, the window and other programs.
RESERVED_BYTES = 3e9


@dataclass(frozen=True)
class Gpu:
    name: str
    backend: str  # Metal, CUDA or Vulkan
    free_bytes: int
    own_memory: bool  # otherwise it shares the computer's

    def __str__(self) -> str:
        return f"{self.name} ({self.backend}, {self.free_bytes / 1e9:.1f} GB free)"


@dataclass(frozen=True)
class Hardware:
    build: str  # the engine's version, and the processor features that it uses
    cores: int
    memory_bytes: int
    gpus: tuple[Gpu, ...]

    @property
    def gpu_bytes(self) -> int:
        return sum(gpu.free_bytes for gpu in self.gpus)

    @property
    def weight_type(self) -> str:
        """For a model converted here. BF16 reads much faster where the processor has instructions for it."""
        return "BF16" if "AVX512_BF16" in self.build else "Q8_0"

    def holds(self, model_bytes: int) -> bool:
        dedicated = sum(gpu.free_bytes for gpu in self.gpus if gpu.own_memory)
        return memory_needed(model_bytes) <= self.memory_bytes - min(RESERVED_BYTES, self.memory_bytes / 3) + dedicated

    def gpu_layers(self, model_bytes: int, layers: int) -> int:
        """As many of a model's layers as fit on the GPUs."""
        layer_bytes = (memory_needed(model_bytes) - WORKING_BYTES) / layers
        return int(min(layers, max(0, self.gpu_bytes - WORKING_BYTES) // layer_bytes))

    @property
    def engine(self) -> str:
        """Where language models run, in words."""
        if self.gpus:
            return f"on {' and '.join(map(str, self.gpus))}, with any layers that do not fit on the processor"
        return "on the processor; this build of llama.cpp finds no GPU"


def memory_needed(model_bytes: int) -> float:
    return model_bytes * (1 + CACHE_SHARE) + WORKING_BYTES
