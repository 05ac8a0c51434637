package cluster

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
)

// locked is a namespace that lacks the attributes and, like those of Temporal Cloud, lets no worker add them.
type locked struct {
	client.Client
	operatorservice.OperatorServiceClient
}

func (locked) CountWorkflow(context.Context, *workflowservice.CountWorkflowExecutionsRequest) (*workflowservice.CountWorkflowExecutionsResponse, error) {
	return nil, serviceerror.NewInvalidArgument("invalid search attribute")
}

func (l locked) OperatorService() operatorservice.OperatorServiceClient { return l }

func (locked) AddSearchAttributes(context.Context, *operatorservice.AddSearchAttributesRequest, ...grpc.CallOption) (*operatorservice.AddSearchAttributesResponse, error) {
	return nil, serviceerror.NewPermissionDenied("Request unauthorized.", "")
}

func TestAnAdministratorIsGivenTheCommandThatWorks(t *testing.T) {
	err := registerAttributes(t.Context(), locked{}, "stock")
	require.ErrorContains(t, err, "temporal operator search-attribute create --namespace stock --name ReplenishSource --type Keyword ")
	assert.NotContains(t, err.Error(), "tcld")

	err = registerAttributes(t.Context(), locked{}, "stock.a1b2c")
	require.ErrorContains(t, err, "tcld namespace search-attributes add --namespace stock.a1b2c --search-attribute ReplenishSource=Keyword ")
	assert.ErrorContains(t, err, "--search-attribute ReplenishHoldReasons=KeywordList")
}
