"""A post-norm Transformer encoder: `nn.TransformerEncoder`'s arithmetic, without the padding."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from datamodules.batching.batches import Batch
from encoders.encoder import Spec
from lightning_modules.networks.dropout import PooledDropout
from lightning_modules.networks.inputs import Projection
from lightning_modules.networks.kernel_use import trains_in_cpu_float32
from lightning_modules.networks.pooling import pool, pooled_width
from lightning_modules.networks.positions import positional_encoding
from lightning_modules.networks.subtrees import Subtrees, pools_subtrees
from lightning_modules.settings import NetworkSettings

CACHED_SCORES = 2**18


class Transformer(nn.Module):
    @staticmethod
    def bucket_size(batch_size: int, length: float) -> int:
        """How many windows to pad together: few enough that their attention stays in the cache."""
        return max(min(int(CACHED_SCORES / length**2), batch_size // 4, 16), 1)

    def __init__(self, spec: Spec, settings: NetworkSettings) -> None:
        super().__init__()
        self.output_width = pooled_width(settings.pooling, settings.width)
        self.pooling = settings.pooling
        self.subtrees = Subtrees(spec, settings) if pools_subtrees(spec, settings) else None
        if self.subtrees is None:
            self.project = Projection(spec, settings)
            self.position = positional_encoding(spec, settings.width)
        dropout = PooledDropout(settings.dropout)
        self.layers = nn.ModuleList(Layer(settings, dropout) for _ in range(settings.layers))

    def forward(self, batch: Batch) -> Tensor:  # -> (windows, width)
        if self.subtrees:
            x, batch = self.subtrees(batch)
        else:
            x = self.project(batch.values)  # (steps, width)
            x = x + self.position(batch.positions).to(x.dtype)
        masks = batch.grouped(torch.where(batch.real, 0, -torch.inf).to(x.dtype))
        *inner, final = self.layers
        for layer in inner:
            x = layer(x, batch, masks)
        if self.pooling in ("last", "ends"):
            return final(x, batch, masks, last_step_only=True)
        buckets = zip(batch.grouped(final(x, batch, masks)), batch.grouped(batch.real), strict=True)
        return torch.cat([pool(steps, real, self.pooling, time=1) for steps, real in buckets])


class Layer(nn.Module):
    def __init__(self, settings: NetworkSettings, dropout: PooledDropout) -> None:
        super().__init__()
        width = settings.width
        self.heads = settings.heads
        self.dropout = dropout
        self.query_key_value = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, settings.feedforward)
        self.contract = nn.Linear(settings.feedforward, width)
        self.feedforward_norm = nn.LayerNorm(width)
        nn.init.xavier_uniform_(self.query_key_value.weight)
        nn.init.zeros_(self.query_key_value.bias)
        nn.init.zeros_(self.merge.bias)

    def forward(
        self, x: Tensor, batch: Batch, masks: list[Tensor], last_step_only: bool = False
    ) -> Tensor:
        if last_step_only:
            steps, x = x, x[batch.last_steps]
            attended = self._attend_from(x, steps, batch, masks)
        else:
            attended = self._attend(x, batch, masks)
        x = self._add_and_norm(x, self.merge(attended), self.attention_norm)
        hidden = self.dropout(self.expand(x).relu_())
        return self._add_and_norm(x, self.contract(hidden), self.feedforward_norm)

    def _add_and_norm(self, x: Tensor, added: Tensor, norm: nn.LayerNorm) -> Tensor:
        if trains_in_cpu_float32(self, x):
            from lightning_modules.kernels.residual import add_and_norm

            return add_and_norm(x, added, self.dropout.mask(added), norm)
        return norm(x + self.dropout(added))

    def _attend(self, x: Tensor, batch: Batch, masks: list[Tensor]) -> Tensor:
        if trains_in_cpu_float32(self, x):
            from lightning_modules.kernels.attention import attend

            return attend(self.query_key_value(x), batch, self.heads)
        attended = []
        buckets = batch.grouped(self.query_key_value(x))
        for bucket, mask, shortest in zip(buckets, masks, batch.shortest, strict=True):
            heads = bucket.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
            attended.append(attention(heads, mask, shortest).transpose(1, 2))
        return torch.cat([bucket.reshape(-1, x.shape[1]) for bucket in attended])

    def _attend_from(self, last: Tensor, x: Tensor, batch: Batch, masks: list[Tensor]) -> Tensor:
        """Attention for one query per window, without computing any key or value.

        q . (K x) = (K'q) . x, and a weighted mean of V x is V of the weighted mean of x. The key's
        bias shifts all of a query's scores alike, so it drops out.
        """
        weights = self.query_key_value.weight.unflatten(0, (3, self.heads, -1))
        biases = self.query_key_value.bias.unflatten(0, (3, self.heads, -1))
        query = torch.einsum("wi,hoi->who", last, weights[0]) + biases[0]
        probe = torch.einsum("who,hoi->whi", query * query.shape[2] ** -0.5, weights[1])
        probes = probe.split([windows for windows, _ in batch.buckets])
        means = [
            torch.baddbmm(mask[:, None], probe, steps.mT).softmax(2) @ steps
            for probe, steps, mask in zip(probes, batch.grouped(x), masks, strict=True)
        ]
        return (torch.einsum("whi,hoi->who", torch.cat(means), weights[2]) + biases[2]).flatten(1)


def attention(heads: Tensor, mask: Tensor, shortest: int) -> Tensor:
    """`heads` is (3, windows, heads, length, features). No window ends before `shortest`."""
    if not (heads.dtype == torch.bfloat16 and heads.is_cpu):
        query, key, value = heads
        return F.scaled_dot_product_attention(query, key, value, mask[:, None, None])
    # torch's fused CPU kernel is several times slower in bfloat16 than these two products.
    query, key, value = heads.flatten(1, 2)
    scores = torch.bmm(query * query.shape[2] ** -0.5, key.mT)
    with torch.no_grad():  # adding a constant leaves the gradient as it is
        scores.unflatten(0, heads.shape[1:3])[..., shortest:] += mask[:, None, None, shortest:]
    return torch.bmm(scores.softmax(2), value).view(heads.shape[1:])
