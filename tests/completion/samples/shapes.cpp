#include <vector>
#include "base.h"
#define LIMIT 10

namespace shapes {

using Sizes = std::vector<int>;

enum class Size : char { Small = 1, Large };

template <typename T, int N = 2>
class Box : public Base<T> {
 public:
  explicit Box(T side) : width(side) {}
  virtual double area() const override { return static_cast<double>(width) * N; }
  T width;
};

int sum(const Sizes &sizes, int (*weigh)(int)) {
  auto twice = [&sizes](int n) -> int { return n << 1; };
  int total[2] = {0, 'c'};
  for (const auto &size : sizes) total[0] += size > LIMIT ? twice(size) : weigh(size);
  try {
    switch (total[0]) {
      case 1:
        delete new Box<int>(1);
      default:
        throw std::runtime_error("none\n");
    }
  } catch (const std::exception &error) {
    do { total[1]--; } while (sizeof(int) < total[1]);
  }
  return total[0];
}

}
