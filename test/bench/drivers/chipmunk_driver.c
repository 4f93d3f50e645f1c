/* Drops balls and polygons, some of them linked, into a bin. inputs.py describes the input. */
#include "driver.h"
#include <chipmunk/chipmunk.h>

enum { MAX_CORNERS = 8, STEPS = 400 };

static void add_shape(cpSpace *space, cpShape *shape) {
  cpShapeSetFriction(shape, 0.6);
  cpShapeSetElasticity(shape, 0.2);
  cpSpaceAddShape(space, shape);
}

static cpShape *new_shape(cpBody *body, int corners, double radius) {
  if (corners == 0)
    return cpCircleShapeNew(body, radius, cpvzero);
  require(corners <= MAX_CORNERS, "too many corners");
  cpVect points[MAX_CORNERS];
  for (int i = 0; i < corners; i++)
    points[i] = cpvmult(cpvforangle(2 * CP_PI * i / corners), radius);
  return cpPolyShapeNew(body, corners, points, cpTransformIdentity, 0.1);
}

static void add_bodies(cpSpace *space, const char *input, size_t size) {
  cpBody *previous = NULL;
  for (char *at = (char *)input; at + 1 < input + size;) {
    double field[5];
    for (int i = 0; i < 5; i++)
      field[i] = strtod(at, &at);
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, cpMomentForCircle(1, 0, field[3], cpvzero)));
    cpBodySetPosition(body, cpv(field[1], field[2]));
    add_shape(space, new_shape(body, (int)field[0], field[3]));
    if (field[4] != 0 && previous)
      cpSpaceAddConstraint(space, cpSlideJointNew(previous, body, cpvzero, cpvzero, 0, 25));
    previous = body;
  }
}

static void digest_body(cpBody *body, void *data) {
  unsigned long long *hash = data;
  cpVect position = cpBodyGetPosition(body);
  *hash = digest(*hash, &position, sizeof position);
}

/* The space owns none of its bodies and shapes; they last until the process ends. */
static void work(const char *input, size_t size) {
  const cpVect bin[] = {{-300, 2000}, {-300, 0}, {0, -80}, {300, 0}, {300, 2000}};
  cpSpace *space = cpSpaceNew();
  cpSpaceSetGravity(space, cpv(0, -150));
  for (int i = 0; i < 4; i++)
    add_shape(space, cpSegmentShapeNew(cpSpaceGetStaticBody(space), bin[i], bin[i + 1], 5));
  add_bodies(space, input, size);
  for (int step = 0; step < STEPS; step++)
    cpSpaceStep(space, 1.0 / 60);
  unsigned long long hash = 0;
  cpSpaceEachBody(space, digest_body, &hash);
  printf("%llx\n", hash);
  cpSpaceFree(space);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
