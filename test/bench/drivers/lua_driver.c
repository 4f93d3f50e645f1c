/* Runs a Lua script. */
#include "driver.h"
#include <lauxlib.h>
#include <lualib.h>

static void work(const char *input, size_t size) {
  lua_State *lua = luaL_newstate();
  require(lua, "luaL_newstate");
  luaL_openlibs(lua);
  if (luaL_loadbuffer(lua, input, size, "=input") || lua_pcall(lua, 0, 0, 0))
    require(false, lua_tostring(lua, -1));
  lua_close(lua);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
