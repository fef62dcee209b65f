// The built-in link with terms that a user wrote, for a stepper that is compiled in advance.
#pragma once

#include "model/expression/assembler.hpp"
#include "model/single_link.hpp"

namespace pendula::model {

/// Terms that need more are left to the general method.
inline constexpr std::size_t most_term_slots = 64;

template <class T>
struct WrittenLink : SingleLink<T> {
  /// `constant(i)` gives ω0, and then the parameters of the terms.
  template <class Read>
  void bind(const Assembly& torques, std::size_t constants, const Read& constant) {
    for (T& slot : slots_) slot = T(0.0);
    for (std::size_t i = 0; i < constants; ++i) slots_[2 + i] = constant(i);
    for (const auto& [slot, number] : torques.numbers) slots_[slot] = T(number);
    execute(torques.prologue, slots_.data());
    program_ = torques.programs.data();
  }

  WrittenLink with_time_unit(double seconds) const {
    WrittenLink scaled = *this;
    static_cast<SingleLink<T>&>(scaled) = SingleLink<T>::with_time_unit(seconds);
    scaled.per_unit_ = 1 / seconds;
    // An added inertia divides the terms as it divides gravity.
    scaled.share_ = scaled.k[SingleLayout::gravity] / (slots_[2] * slots_[2]);
    return scaled;
  }

  Dynamics<T, 1> operator()(const State<T, 1>& state, const Regime<T, 1>& regime) const {
    return this->with_friction(smooth_acceleration(sin(state.angle[0]), state), state, regime);
  }

  T smooth_acceleration(const T& sine, const State<T, 1>& state) const {
    slots_[0] = state.angle[0];
    slots_[1] = per_unit_ * state.rate[0];
    execute(*program_, slots_.data());
    T sum(0.0);
    for (const std::uint32_t slot : program_->results) sum = sum + slots_[slot];
    return SingleLink<T>::smooth_acceleration(sine, state) - share_ * sum;
  }

 private:
  const Program* program_ = nullptr;
  double per_unit_ = 1;
  T share_;
  mutable std::array<T, most_term_slots> slots_;
};

}  // namespace pendula::model
