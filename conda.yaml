# The dependencies of pyproject.toml. MLflow caches an environment by this text alone, so the
# project itself is not installed: `python -m ids_fs` takes it from the checkout.
name: ids-fs
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - boruta>=0.4.3
      - charset-normalizer>=3.4
      - click>=8.2
      - cloudpickle>=3
      - filelock>=3.16
      - imbalanced-learn>=0.14.1
      - jinja2>=3.1.2
      - joblib>=1.5,<2
      - lightgbm>=4.7
      - llvmlite>=0.45
      - matplotlib>=3.10
      - mlflow>=3.19,<4
      - moocore>=0.3
      # The tree kernel uses private parts of Numba: see ids_fs/search/kernel/compiled.py.
      - numba>=0.62,<0.69
      - numpy>=2.2
      - openpyxl>=3.1
      - optuna>=5.1
      - pandas>=3.0
      - pillow>=11
      - platformdirs>=4
      - pooch>=1.8
      - psutil>=7
      - pyarrow>=26
      - pydantic>=2.11
      - pyyaml>=6
      - requests>=2.32.2
      - rich>=14
      - scikit-learn>=1.9
      - scipy>=1.16
      - skops>=0.16
      - sqlalchemy>=2.1
      - threadpoolctl>=3.8
      # Later releases have no wheels for Intel Macs. MLflow needs cryptography.
      - cryptography<49; sys_platform == 'darwin' and platform_machine == 'x86_64'
      - numba<0.63; sys_platform == 'darwin' and platform_machine == 'x86_64'
