//go:build !linux

package main

func warmHeapFor([]string) {}
