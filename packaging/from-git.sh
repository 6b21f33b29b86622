#!/bin/sh
# npm installs a git URL by cloning it, running `prepare`, and packing the top folder. So in that
# clone, and nowhere else, this builds the package and puts it in the top folder's place.
set -eu
case $PWD in */_cacache/tmp/git-clone*) ;; *) exit 0 ;; esac
# npm also runs this while it installs the clone's own dependencies.
[ "$INIT_CWD" != "$PWD" ] || exit 0
touch node_modules
make sdk
cp -R wasm-sdk/dist wasm-sdk/package.json wasm-sdk/README.md .
