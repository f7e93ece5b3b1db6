/* For a program that links libresource.a. docs/hosts/c.md shows how. */

#ifndef RESOURCE_H
#define RESOURCE_H

struct lua_State;

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the module "resource". Put it in package.preload, or pass it to luaL_requiref. */
int luaopen_resource(struct lua_State *L);

#ifdef __cplusplus
}
#endif

#endif
