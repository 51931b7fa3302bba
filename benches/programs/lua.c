/* Runs the Lua in the first argument. The benchmark includes all of Lua's sources before this. */
int main(int argc, char **argv) {
  if (argc != 2) return 2;
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  int status = luaL_loadstring(lua, argv[1]);
  if (status == LUA_OK) status = lua_pcall(lua, 0, 0, 0);
  if (status != LUA_OK) fputs(lua_tostring(lua, -1), stderr);
  return status;
}
