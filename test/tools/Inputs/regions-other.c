#include "regions.h"

int other(int x) {
  return clamp(x) + clamp(x / 2);
}
