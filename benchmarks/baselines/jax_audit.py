"""Baseline for audit speed: LinUCB over many seeds with JAX's vmap and scan, in float64.

It does less than the product: it tracks the maximum of log Z alone, and keeps no history.

    python jax_audit.py D ARM_COUNT RUN_COUNT ROUND_COUNT      prints rounds per second
"""

import sys
import time
from functools import partial

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)


def simulate_run(key, d, arm_count, round_count):
    geometry_key, noise_key = jax.random.split(key)
    vectors = jax.random.normal(geometry_key, (arm_count + 1, d))
    vectors /= jnp.linalg.norm(vectors, axis=1, keepdims=True)
    theta, arms = vectors[0], vectors[1:]

    def play_round(state, noise):
        v_inverse, reward_sum, noise_sum, log_det, max_log_z = state
        whitened = arms @ v_inverse
        squared_widths = (whitened * arms).sum(axis=1)
        rho = 1 + jnp.sqrt(2 * jnp.log(20.0) + log_det)
        index = jnp.argmax(whitened @ reward_sum + rho * jnp.sqrt(squared_widths))
        v_inverse -= jnp.outer(whitened[index], whitened[index]) / (1 + squared_widths[index])
        reward_sum += arms[index] * (arms[index] @ theta + noise)
        noise_sum += arms[index] * noise
        log_det += jnp.log1p(squared_widths[index])
        log_z = (noise_sum @ v_inverse @ noise_sum - log_det) / 2
        return (v_inverse, reward_sum, noise_sum, log_det, jnp.maximum(max_log_z, log_z)), None

    initial_state = (jnp.eye(d), jnp.zeros(d), jnp.zeros(d), 0.0, 0.0)
    return jax.lax.scan(play_round, initial_state, jax.random.normal(noise_key, (round_count,)))[0][
        -1
    ]


def measure_rounds_per_second(d, arm_count, run_count, round_count):
    simulate_runs = jax.jit(
        jax.vmap(partial(simulate_run, d=d, arm_count=arm_count, round_count=round_count))
    )
    keys = jax.random.split(jax.random.key(0), run_count)
    durations = []
    for _ in range(4):  # the first call compiles
        start = time.perf_counter()
        simulate_runs(keys).block_until_ready()
        durations.append(time.perf_counter() - start)
    return run_count * round_count / min(durations)


if __name__ == "__main__":
    print(round(measure_rounds_per_second(*map(int, sys.argv[1:5]))))
