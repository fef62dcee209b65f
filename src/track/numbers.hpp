// Points of the picture, and the little statistics that tracking needs.
#pragma once

#include <algorithm>
#include <complex>
#include <numbers>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "signal/sampling.hpp"

namespace pendula::track {

using signal::median;
using signal::quantile;

/// Pixels: x to the right, y down, and (0, 0) at the centre of the top left one. Multiplying by
/// `std::polar(1.0, turn)` therefore rotates clockwise.
using Point = std::complex<double>;

inline constexpr double pi = std::numbers::pi;
inline constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// For a regression whose rows may leave an unknown undetermined.
inline constexpr double least_ridge = 1e-12;

inline bool is_gap(double x) { return std::isnan(x); }
inline double square(double x) { return x * x; }

/// As std::abs, without its costly care for overflow.
inline double length(Point p) { return std::sqrt(std::norm(p)); }

/// The same direction, within half a turn of zero.
inline double wrapped(double angle) { return std::remainder(angle, 2 * pi); }

/// Half the range of the values, without outliers: the amplitude of a swing.
inline double spread_of(const std::vector<double>& values) {
  return (quantile(values, 0.98) - quantile(values, 0.02)) / 2;
}

/// Where a point lies once its picture is enlarged, which moves the centre of the first pixel too.
inline Point enlarged(Point p, double factor) {
  return p * factor + Point(0.5, 0.5) * (factor - 1);
}

/// The image whose pixel (x, y) is the source's at `origin + x * across + y * down`.
inline cv::Mat resample(const cv::Mat& source, cv::Size size, Point origin, Point across,
                        Point down, int border = cv::BORDER_REPLICATE, bool nearest = false) {
  const cv::Matx23d map(across.real(), down.real(), origin.real(),  //
                        across.imag(), down.imag(), origin.imag());
  cv::Mat image;
  cv::warpAffine(source, image, map, size,
                 (nearest ? cv::INTER_NEAREST : cv::INTER_LINEAR) | cv::WARP_INVERSE_MAP, border);
  return image;
}

}  // namespace pendula::track
