from parmex_baselines.neural.trainer import last_whole_checkpoint

__all__ = ["last_whole_checkpoint"]
