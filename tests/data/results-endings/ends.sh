#!/bin/sh
residual=0.5
case $1 in
exit) exit 7 ;;
signal) kill -SEGV $$ ;;
mute) exit 0 ;;
stall) sleep 5 ;;
astray) residual=5 ;;
esac
echo "set up in 0.25s, took $2 s, residual $residual"
