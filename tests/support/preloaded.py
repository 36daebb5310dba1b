"""What every process of a `Stack` would otherwise import and compile for itself. Nothing here reads a setting."""

import gc
import pkgutil
from importlib import import_module

from novaberg_app import routes, times
from novaberg_app.nlp import unloading

# Or every pause between two tests would have the networks loaded again.
unloading.unload_when_idle = lambda seconds: None

for name in ("novaberg_app.app", "novaberg_app.pipeline.duties", "celery.bin.celery", "celery.apps.worker"):
    import_module(name)
for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
    import_module(module.name)
times.warm_up()
gc.freeze()
