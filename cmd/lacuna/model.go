package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
)

// addModel attaches the model critic if LACUNA_MODEL is set. A nil cache means
// files in the data folder.
func addModel(c *critic.Critic, cache model.Cache) error {
	if setting("LACUNA_MODEL") == "" {
		return nil
	}
	configured, err := newModel(setting("LACUNA_MODEL"), cache)
	if err != nil {
		return err
	}
	c.Model = configured
	return nil
}

func newModel(name string, cache model.Cache) (*model.Critic, error) {
	config, err := modelConfig(name)
	if err != nil {
		return nil, err
	}
	if config.Cache = cache; cache == nil {
		// A machine with no home folder can still ask; it only pays each time.
		if dir, err := dataDir(); err == nil {
			config.Cache = model.DirCache(filepath.Join(dir, "model-cache"))
		}
	}
	return model.New(config)
}

func modelConfig(name string) (model.Config, error) {
	config := model.Config{Name: name, URL: setting("LACUNA_MODEL_URL"), Reasoning: setting("LACUNA_MODEL_REASONING")}
	var err error
	if config.Key, err = secretSetting("LACUNA_MODEL_KEY"); err != nil {
		return config, err
	}
	// OpenAI's key goes only where OpenAI's own clients would send it.
	if config.Key == "" && (config.URL == "" || strings.TrimRight(config.URL, "/") == model.DefaultURL) {
		config.Key = setting("OPENAI_API_KEY")
	}
	if config.URL == "" {
		config.URL = setting("OPENAI_BASE_URL")
	}
	if value := setting("LACUNA_MODEL_TIMEOUT"); value != "" {
		if config.Timeout, err = time.ParseDuration(value); err != nil || config.Timeout <= 0 {
			return config, fmt.Errorf("LACUNA_MODEL_TIMEOUT is %q; it must be a duration such as 90s or 5m", value)
		}
	}
	if value := setting("LACUNA_MODEL_TEMPERATURE"); value != "" {
		temperature, err := strconv.ParseFloat(value, 32)
		if valid := err == nil && temperature >= 0 && temperature <= 2; !valid {
			return config, fmt.Errorf("LACUNA_MODEL_TEMPERATURE is %q; it must be a number from 0 to 2", value)
		}
		// go-openai would leave 0 out, and the smallest float makes llama.cpp sample at random.
		config.Temperature = max(float32(temperature), 0.01)
	}
	return config, errors.Join(
		readCount("LACUNA_MODEL_CONTEXT", &config.Context),
		readCount("LACUNA_MODEL_OUTPUT", &config.Output),
		readCount("LACUNA_MODEL_BUDGET", &config.Budget),
		readCount("LACUNA_MODEL_CONCURRENCY", &config.Concurrency),
	)
}
