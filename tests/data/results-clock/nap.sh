#!/bin/sh
sleep "0.0$1"
