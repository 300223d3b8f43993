#!/bin/sh
printf "%s|" "$@" "$USER"
