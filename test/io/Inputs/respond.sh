#!/bin/sh
# Answers a prompt of seven characters, and then acknowledges each line with a file of that name.
dd bs=1 count=7 2> /dev/null
echo 42 > answers
while read -r line; do
  echo "$line"
  touch "$line"
done
