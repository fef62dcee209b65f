#include <iostream>
#include <pendula/pendula.hpp>

int main(int argc, char** argv) {
  try {
    const pendula::Result result =
        pendula::fit({argv + 1, argv + argc}, {{"damping", "viscous,quadratic"}});
    for (const pendula::Parameter& p : result.fits.front().parameters) {
      std::cout << p.name << ' ' << p.value << " +- " << p.sigma << ' ' << p.unit << '\n';
    }
    for (const pendula::Warning& warning : result.warnings) std::cerr << warning.message << '\n';
  } catch (const pendula::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
