/* Replays a pen plotter's commands, over half of which draw. */
#include "kernel.h"

enum { DRAW, MOVE, TURN, LIFT, WIDEN, HOME, COMMANDS = 1 << 18 };

static uint64_t kernel(int passes, int shape) {
  static struct {
    uint8_t kind, amount;
  } commands[COMMANDS];
  for (int i = 0; i < COMMANDS; i++) {
    commands[i].kind = below(100) < 55U + 3 * shape ? DRAW : MOVE + below(HOME);
    commands[i].amount = below(200);
  }
  uint64_t place = 0, heading = 1, width = 1, ink = 0, lifts = 0;
  for (int round = 0; round < passes * 14; round++)
    for (int i = 0; i < COMMANDS; i++) {
      uint64_t amount = commands[i].amount;
      switch (commands[i].kind) {
      case DRAW:
        ink += width * amount;
        place += heading;
        break;
      case MOVE:
        place += heading * amount;
        break;
      case TURN:
        heading = (heading + amount) & 255;
        break;
      case LIFT:
        lifts++;
        break;
      case WIDEN:
        width = amount >> 4;
        break;
      case HOME:
        ink ^= place;
        place = 0;
        break;
      }
    }
  return ink + place + lifts;
}
