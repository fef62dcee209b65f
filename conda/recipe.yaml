# A conda package of this clone: see docs/install.md. Its libraries are those of environment.yml.
# conda-forge lacks PEGTL, which CMake therefore downloads unless the system has it.
context:
  version: 0.1.0

package:
  name: pendula
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  string: ${{ mpi }}_h${{ hash }}_0
  skip: not linux
  script:
    - >-
      cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_PREFIX_PATH=$PREFIX
      -DPython_EXECUTABLE=$PYTHON -DPENDULA_TESTS=OFF
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build
    # The link in lib/python3 serves Debian's Python alone.
    - rm -r $PREFIX/lib/python3/dist-packages
    - ln -s ../../../share/pendula/python/pendula $SP_DIR/pendula

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - hdf5 >=1.10.7 nompi*
    - sundials >=7
    - eigen 3.4.*
    - fmt >=9
    - xsimd
    - tomlplusplus
    - nlohmann_json
    - cli11
    - cereal
    - openssl
    - zlib
    - icu
    - libmatio
    - libzip
    - pugixml
    - ffmpeg >=5
    - libopencv * headless*
    - libgomp
    - python
    - pybind11
    # These make the build choose a Python and an HDF5 for which they exist.
    - h5py
    - matplotlib-base
    - pandas
  run:
    - python
    - numpy
    - h5py
    - matplotlib-base
    - pandas
    - xarray

tests:
  - script:
      - pendula fit $PREFIX/share/pendula/jobs/swing.csv --out fit --report
      - pendula-track --help
      - python -c "import pendula"

about:
  summary: Finds how a pendulum loses energy
  license: MIT
  license_file: LICENSE
