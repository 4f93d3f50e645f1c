project('app', 'c')
assert(meson.get_compiler('c').run('int main(void) { return 0; }').returncode() == 0)
executable('app', 'main.c', link_with: shared_library('work', 'work.c'))
