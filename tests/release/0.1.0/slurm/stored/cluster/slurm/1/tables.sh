#!/bin/sh
exec refugium sweep-job /home/ada/cluster
