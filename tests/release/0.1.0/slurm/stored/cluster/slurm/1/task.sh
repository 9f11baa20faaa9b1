#!/bin/sh
exec refugium sweep-job /home/ada/cluster --submission 1
