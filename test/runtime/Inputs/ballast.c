/* Each copy of this object adds 36 KiB to a shard, since every indirect call has a table. */
#define EIGHT(code) code code code code code code code code

__attribute__((used)) static void never_run(void (*function)(void)) {
  EIGHT(EIGHT(function();))
}
