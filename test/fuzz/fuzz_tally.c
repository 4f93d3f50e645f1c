#include "exercise.h"
#include "tally/module_streams.h"

static fb_buffer assemble(const fb_buffer pieces[PIECES]) {
  fb_buffer table = {0};
  if (pieces[PIECE_TABLE].size) {
    fb_put_number(&table, FB_SPLIT_TABLE_MARK);
    pack_streams(&table, &pieces[PIECE_TABLE], FB_MODULE_STREAMS);
  } else if (pieces[PIECE_PLAIN_TABLE].size) {
    fb_pack(&table, &pieces[PIECE_PLAIN_TABLE], FB_PACK_FAST);
  }
  fb_buffer file = forge_tally(&table, 1);
  fb_buffer_free(&table);

  forged_shard shard = {0};
  const fb_buffer *words = &pieces[PIECE_SHARD];
  memcpy(&shard, words->bytes, words->size < sizeof shard ? words->size : sizeof shard);
  append_extent(&file, INSTR_EXTENT_BLOCK, &shard, sizeof shard);
  append_extent(&file, INSTR_EXTENT_NAMES, pieces[PIECE_NAMES].bytes, pieces[PIECE_NAMES].size);
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  exercise(input, size, (file_form){reseal_tally, assemble});
  return 0;
}
