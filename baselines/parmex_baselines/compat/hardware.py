from parmex_baselines.neural.devices import choose_device, has_native_bf16

__all__ = ["choose_device", "has_native_bf16"]
