// `wick --complete WORD...` tells a shell what can stand in place of the last word, so that the
// scripts in packaging/ know no command and no option.
//
// The first line of the answer is one of these:
//   words        each further line is a word, a tab and its description
//   list         the same, for what follows the word's last comma
//   files, pids  the shell finds them
//   command N    the words from number N on, counted from 1, are another program's command line
#pragma once

// `words` are those after "wick"; there is at least one, which may be empty.
void completion_print(int count, char **words);
